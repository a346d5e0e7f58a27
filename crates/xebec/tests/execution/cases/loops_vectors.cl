// A vector that is the same in every lane is stored, or loaded, in a loop that lanes leave at different times.
// extra: buffer 16384
TEST(, global uint4 *vectors) {
    START;
    uint i = 0;
    uint4 built, loaded;
    do {
        built = (uint4)(i, i * 3, i * five, i * 7);
        vectors[id * 8 + i] = built;
    } while (++i <= id % 6);
    vectors[id * 8 + 7] = built;
    for (i = 0; i < 8; i++) {
        if (i <= id % 6 || i == 7) { PUT(vectors[id * 8 + i].x); PUT(vectors[id * 8 + i].z); }
    }
    i = 0;
    do loaded = ((global const uint4 *)words)[i]; while (++i < WORD(0) % 7 && loaded.x != five);
    PUT(loaded.y); PUT(loaded.z); PUT(loaded.w);
}
