// So many instructions that the kernel is finished in pieces, with branches and messages under way across the cuts.
#define STEP(n)                                               \
    x = (x ^ x >> 1 + (n) % 13) * (2 * (n) + 3) + y;          \
    y = (y ^ words[x % INPUTS]) + (x < y ? (n) : five);       \
    if (x & 64) exact[id] = x; else y += words[y % INPUTS];
#define FOUR(n) STEP(4 * (n)) STEP(4 * (n) + 1) STEP(4 * (n) + 2) STEP(4 * (n) + 3)
#define MANY(n) FOUR(8 * (n)) FOUR(8 * (n) + 1) FOUR(8 * (n) + 2) FOUR(8 * (n) + 3) \
    FOUR(8 * (n) + 4) FOUR(8 * (n) + 5) FOUR(8 * (n) + 6) FOUR(8 * (n) + 7)

TEST() {
    START;
    uint x = WORD(0), y = WORD(1);
    PUT(0);
    if (id % 7 == 3) return;
    if (x & 1) { MANY(0) MANY(1) MANY(2) MANY(3) MANY(4) }
    PUT(x);
    for (uint round = 0; round < (WORD(2) & 3); round++) { MANY(5) }
    PUT(y);
    if (y & 1) { MANY(6) MANY(7) } else { MANY(8) }
    PUT(x); PUT(y);
}
