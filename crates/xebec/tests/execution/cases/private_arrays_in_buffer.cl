// Too large for registers, and a small part of the work.
// Volatile variables in a loop share their bytes.
// emits: sr0.0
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
    uint mixed = id;
    for (uint i = 0; i < five; i++)
        for (uint j = 0; j < i; j++)
            for (uint k = 0; k < j; k++) mixed = mixed * mixed + k;
    PUT(mixed);
    PUT(table[89] + bytes[49] + carried);
}
