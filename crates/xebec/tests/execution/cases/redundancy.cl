// What folding, known bits and value numbering may remove, beside what they may not.
// extra: buffer 640
TEST(, global uint *cells) {
    START;
    uint x = WORD(0), y = WORD(1), small = x & 0xff;
    PUT(x + y - x); PUT((x ^ y) ^ y); PUT(x * 0 + (y | 0)); PUT((x << 4) >> 4); PUT((int)(x << 24) >> 24); PUT(x + 1 > x);
    PUT(small < 256); PUT(small < 255); PUT((small << 8 | y >> 24) >> 8); PUT((x | 1) != 0); PUT((x * 4) & 3); PUT((x * 6) & 3);
    PUT_WIDE((ulong)(x + y) - ((ulong)x + y)); PUT_WIDE((ulong)(x - 1) + 1); PUT((uchar)(small + 200) < small);
    PUT((int)x / 4); PUT((int)x % 8); PUT((int)small / 4); PUT(x == 5 ? x : 5); PUT(x > y ? x - y : y - x);
    PUT(words[(uchar)(id + 250)]); PUT(words[(x + 0xfffffff0u) >> 22]); PUT(min(max((int)x, -5), 300));
    PUT(x >> 24 | (x >> 8 & 0xff00) | (x << 8 & 0xff0000) | x << 24);
    global uint *own = cells + id * 2;
    uint sum = 0;
    for (uint i = 0; i < five; i++) { sum += own[0] + x * y; own[WORD(i) % 2] += sum; }
    PUT(sum);
    if (x & 1) PUT(x * y);
    PUT(x * y + 1);
}
