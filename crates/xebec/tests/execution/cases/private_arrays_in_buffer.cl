// Too large for registers. The simulator's private buffer starts just below a multiple of 4 GiB, so with enough threads
// one has a part that crosses it. Volatile variables in a loop share their bytes.
// global: 320
TEST() {
    START;
    uint table[90];
    uchar bytes[51];
#pragma nounroll
    for (uint i = 0; i < 18 * five; i++) table[i] = WORD(i);
#pragma nounroll
    for (uint i = 0; i <= 10 * five; i++) bytes[i] = WORD(i) >> 3;
    volatile uint carried = 1;
    for (uint i = 0; i < five; i++) {
        volatile uint first = WORD(i);
        table[first % 90] += i;
        volatile uint second = WORD(i + 1);
        bytes[second % 51] ^= carried;
        carried += second;
        PUT(table[WORD(i + 2) % 90] + bytes[WORD(i + 3) % 51]);
    }
    PUT(table[89] + bytes[49] + carried);
}
