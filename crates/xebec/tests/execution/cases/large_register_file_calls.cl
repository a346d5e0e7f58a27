// The kernel's values reach into the registers of its subroutines, and at the greater widths they spill.
// options: -cl-intel-256-GRF-per-thread
// target: dg2, pvc, dg2
// emits: call (
#define CALLED __attribute__((noinline))
CALLED uint inner(uint x, uint y) { return x & 1 ? x * y + 1 : x >> (y & 7); }
CALLED uint4 outer(uint16 many, uint4 more, global const uint *words) {
    uint first = inner(many.s0 + many.sf, more.w) + words[get_group_id(0)];
    return many.s1234 * first + many.s789a + more + inner(first, get_local_id(0));
}
#define TEN(EACH, n) EACH(n##0) EACH(n##1) EACH(n##2) EACH(n##3) EACH(n##4) EACH(n##5) EACH(n##6) EACH(n##7) EACH(n##8) EACH(n##9)
#define ALL(EACH) TEN(EACH, 1) TEN(EACH, 2) TEN(EACH, 3) TEN(EACH, 4) TEN(EACH, 5)
#define LOAD(n) uint4 v##n = vload4(0, words + (id * 7 + n * 4) % 1000); exact[id] = n;
#define USE(n) PUT(v##n.x + sum.x); PUT(v##n.y ^ sum.y); PUT(v##n.z - sum.z); PUT(v##n.w * sum.w);
TEST() {
    START;
    ALL(LOAD)
    uint4 sum = five;
    for (uint round = 0; round < id % 3; round++) sum += outer((uint16)(v10, v25, v40, v59), sum, words);
    ALL(USE)
}
