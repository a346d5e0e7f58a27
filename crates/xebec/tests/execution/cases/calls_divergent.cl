// Calls that only some lanes make or leave early, with values that must survive them.
#define CALLED __attribute__((noinline))
CALLED uint steps(uint x) {
    for (uint count = 0; count < 9; count++) {
        if (x % 8 == 1) return count;
        x = x & 1 ? 3 * x + 1 : x / 2;
    }
    return x;
}
CALLED uint greedy(global const uint *list, uint x) {
    uint kept[24];
#pragma unroll
    for (uint i = 0; i < 24; i++) kept[i] = list[x % 64 + i];
    if (x & 4) x = steps(x);
#pragma unroll
    for (uint i = 0; i < 24; i++) x = x * kept[23 - i] + i;
    return x;
}
CALLED void bump(uint *place, uint by) { if (by & 1) *place += steps(by); }
CALLED uint aligned(uint x) {
    uint variable[5] __attribute__((aligned(256))) = {1, 2, 3, 4, 5};
    uint *volatile hidden = variable;
    bump(hidden + x % 5, x);
    return (size_t)hidden % 256 * 1000 + variable[0] + variable[3];
}

TEST() {
    START;
    uint kept[24], x = WORD(0), shared = five * 7;
#pragma unroll
    for (uint i = 0; i < 24; i++) kept[i] = WORD(i) + i;
    bool is_odd = x & 1;
    if (id % 3 == 0) x = steps(x);
    else if (id % 3 == 1) x = greedy(words, x);
    PUT(x);
    for (uint i = 0; i < id % 5; i++) {
        bump(&x, kept[1] + i);
        if (steps(x) == 2) break;
    }
    if (five == 4) x = greedy(words, 0);
    if (id == 77) x += steps(shared);
    PUT(x); PUT(aligned(WORD(1))); PUT(is_odd ? shared : 3);
#pragma unroll
    for (uint i = 0; i < 24; i++) PUT(kept[i] ^ x);
}
