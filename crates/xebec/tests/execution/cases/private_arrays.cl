// Indices that only the running kernel knows keep these from becoming values.
TEST() {
    START;
    uint table[24], zeros[40] = {0}, known[5] = {3, 1, 4, 1, 5};
    uchar bytes[13];
    short grid[3][5];
    ulong wide[4];
    float4 vectors[3];
    for (uint i = 0; i < 24; i++) table[i] = WORD(i);
    for (uint i = 0; i < 13; i++) bytes[i] = table[i] >> 3;
    for (uint i = 0; i < 15; i++) grid[i / 5][i % 5] = table[i];
    for (uint i = 0; i < 4; i++) wide[i] = WIDE(i);
    for (uint i = 0; i < 3; i++) vectors[i] = vload4(id + i, reals);
    for (uint i = 0; i < five; i++) {
        uint x = WORD(30 + i);
        table[x % 24] += bytes[x % 13]++;
        if (x & 1) zeros[x % 40] = known[x % 5]++;
        grid[x % 3][i] -= 7;
        wide[x % 4] += x;
        vectors[x % 3].y = i;
        PUT(table[(x >> 8) % 24]); PUT(bytes[i]); PUT(grid[i % 3][x % 5]); PUT_WIDE(wide[i % 4]); PUT(zeros[WORD(30) % 40]);
        PUT(((uchar *)table)[x % 96]); NEAR(vectors[i % 3].y + vectors[x % 3].w); PUT(vload2(x % 12, table).y);
    }
}
