// More arguments and results than registers hold, of every width.
#define CALLED __attribute__((noinline))
typedef struct { uchar a; ulong b; short c[3]; } mixed;
typedef struct { uint words[19]; } large;
typedef struct { ushort low; uchar high; } small;

CALLED ulong widths(char a, ushort b, uint c, ulong d, float e, uchar f, long g, short h, bool i, uint j, ulong k, char l,
                    uint m, float n, ulong o, uchar p) {
    ulong sum = a;
    ulong all[] = {b, c, d, as_uint(e), f, g, h, i, j, k, l, m, as_uint(n), o, p};
    for (int index = 0; index < 15; index++) sum = sum * 31 + all[index];
    return sum;
}
CALLED uint16 shuffled(uint16 x, uchar3 y, ulong2 z, short4 w) {
    return x.sfedcba9876543210 + (uint16)(convert_uint3(y), as_uint4(z), convert_uint4(w), x.s0123, x.s9);
}
CALLED mixed changed(mixed copy, uint index) { copy.c[index] += copy.a; copy.b = copy.b * 3 + 1; return copy; }
CALLED large rotated(large from, uint by) {
    large to;
    for (uint i = 0; i < 19; i++) to.words[i] = from.words[(i + by) % 19];
    from.words[by % 19] = 0;
    return to;
}
CALLED small swapped(small x) { small y = {x.high, x.low}; return y; }
CALLED char narrow(uint unused, char x) { return x * 3; }

TEST() {
    START;
    PUT_WIDE(widths(WORD(0), WORD(1), WORD(2), WIDE(2), REAL(0), WORD(3), WIDE(3), WORD(8), id & 1, five, WIDE(5), -3,
                    WORD(9), REAL(1), five, id));
    uint16 vector = shuffled(vload16(0, words + id), (uchar3)(id, 2, WORD(0)), (ulong2)(WIDE(0), WIDE(1)),
                             (short4)(-1, id, WORD(4), five));
    uint elements[16];
    vstore16(vector, 0, elements);
    for (uint i = 0; i < 16; i++) PUT(elements[i]);
    mixed before = {WORD(0), WIDE(1), {1, WORD(5), -3}}, after = changed(before, id % 3);
    PUT_WIDE(before.b); PUT_WIDE(after.b); PUT(after.a);
    for (uint i = 0; i < 3; i++) PUT(after.c[i] - before.c[i]);
    large from;
    for (uint i = 0; i < 19; i++) from.words[i] = WORD(i);
    large to = id % 3 ? rotated(from, id) : from;
    for (uint i = 0; i < 19; i++) PUT(to.words[i] * 5 + from.words[i]);
    small pair = {WORD(0), WORD(1)};
    pair = swapped(pair);
    PUT(pair.low); PUT(pair.high); PUT(narrow(id, WORD(2)));
}
