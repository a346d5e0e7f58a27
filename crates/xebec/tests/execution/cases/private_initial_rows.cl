// clang copies the constant rows of an array from private variables at program scope, and does not mark them constant.

__attribute__((noinline)) uint pick(uint first, uint index) {
    uint table[3][3] = {{first, 1, 2}, {3, 4, 5}, {6, 7, 8}};
    table[1][first % 3] += index;
    return table[index % 3][index / 3 % 3];
}

TEST() {
    START;
    ulong rows[2][2] = {{WORD(0), 9}, {10, 0x1100000012}};
    PUT_WIDE(rows[WORD(1) % 2][WORD(2) % 2]);
    PUT(pick(WORD(3), WORD(4)));
    PUT(pick(WORD(5), WORD(6)));
}
