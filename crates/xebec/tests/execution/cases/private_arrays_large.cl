// So large that its addresses are computed in 64 bits.
// global: 16
// local: 8
TEST() {
    START;
    uint table[9000];
    uchar bytes[1001];
    for (uint i = 0; i < 9000; i += 25 * five) table[i + id] = i ^ WORD(i % 7);
    for (uint i = 0; i < 1001; i += 20 * five) bytes[i] = WORD(i);
    for (uint i = 0; i < 8; i++) {
        PUT(table[WORD(i) % 72 * 125 + id]);
        PUT(bytes[WORD(i) % 11 * 100]);
    }
}
