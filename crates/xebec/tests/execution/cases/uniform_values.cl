// Values that all work-items share, made or used where only some are running, or none.
// extra: buffer 64
TEST(, global uint *cells) {
    START;
    uint shared = 0, kept = 9;
    float real = reals[five];
    for (uint i = 0; i < five * 2; i++) {
        if (i == id % 7) kept = shared;
        shared = shared * 3 + words[i] / (i + 1);
        real = i % 2 ? real * 0.5f : floor(real) + i;
        if (shared % 4 == get_group_id(0)) continue;
        PUT(shared);
    }
    PUT(kept); NEAR(real);
    uint count = 0;
    while (count * count < id) count++;
    PUT(count); PUT(words[count]);
    if (id > 1000) { cells[0] = 1; atomic_inc(cells + 1); PUT(cells[five << 28]); }
    if (id == 33) { cells[2] = shared; cells[3] = cells[2] + 1; }
    if (id >= 70) atomic_add(cells + 4, five);
    bool all_agree = words[five] & 1, some = id & 1;
    for (uint i = 0; i < id % 3; i++) { all_agree = !all_agree; some ^= all_agree; }
    PUT(all_agree); PUT(some); PUT_WIDE((ulong)shared * shared % (get_group_id(0) + 1000));
    uint table[6] = {1, 2, 3, 4, 5, 6};
    if (some) table[five] = shared;
    PUT(table[words[0] % 2 + 4]); PUT(table[five]);
}
