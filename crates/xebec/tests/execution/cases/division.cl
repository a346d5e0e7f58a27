// Division and remainder by variables and by constants.
#define UNSIGNED(PUT, x, y) PUT(x / y); PUT(x % y)
#define BOTH(x, y) UNSIGNED(PUT, x, y); UNSIGNED(PUT, (int)x, (int)y)
#define BOTH_WIDE(x, y) UNSIGNED(PUT_WIDE, x, y); UNSIGNED(PUT_WIDE, (long)x, (long)y)
TEST() {
    START;
    uint x = WORD(0);
    ulong wide = WIDE(1);
    for (uint turn = 0; turn < five; turn++) {
        uint y = WORD(1 + turn) >> turn * 7;
        ulong wide_y = WIDE(2 + turn) >> turn * 13;
        y = y + 1 < 2 ? 7 : y;
        wide_y = wide_y + 1 < 2 ? 7 : wide_y;
        BOTH(x, y); BOTH_WIDE(wide, wide_y);
    }
    BOTH(x, five); BOTH(words[3], five); BOTH(x, 3u); BOTH(x, 7u); BOTH(x, 16u); BOTH(x, 1000u); BOTH(x, 0xfffffffbu);
    BOTH(x, 0x80000000u); BOTH_WIDE(wide, 10ul); BOTH_WIDE(wide, 4096ul); BOTH_WIDE(wide, 0x123456789ul);
}
