// clang copies each constant row of over 16 bytes from a private variable at program scope, which it does not mark constant.

__attribute__((noinline)) uint pick(uint first, uint index) {
    uint table[3][5] = {{first, 1, 2, 3, 4}, {5, 6, 7, 8, 9}, {10, 11, 12, 13, 14}};
    table[1][first % 5] += index;
    return table[index % 3][index / 3 % 5];
}

TEST() {
    START;
    ulong rows[2][3] = {{WORD(0), 15, 16}, {17, 18, 0x1900000020}};
    PUT_WIDE(rows[WORD(1) % 2][WORD(2) % 3]);
    PUT(pick(WORD(3), WORD(4)));
    PUT(pick(WORD(5), WORD(6)));
}
