// More values than one word of slots can tell apart, some of which must be adjacent for their messages.
// options: -cl-intel-256-GRF-per-thread
// refused: tgl has no large register file
// emits: r255

#define EACH4(f, n) f(n##0) f(n##1) f(n##2) f(n##3)
#define EACH16(f, n) EACH4(f, n##0) EACH4(f, n##1) EACH4(f, n##2) EACH4(f, n##3)
#define EACH(f) EACH16(f, 1) EACH16(f, 2) EACH4(f, 30) EACH4(f, 31)

#define LOAD(n) uint4 v##n = vload4((id + n) % (INPUTS / 4), words);
#define MIX(n) sum = v##n = v##n.yzwx + sum;
#define STORE(n) vstore4(v##n, slot++ * items + id, exact);

TEST() {
    START;
    EACH(LOAD)
    uint4 sum = id;
    for (uint round = 0; round <= id % five; round++) {
        EACH(MIX)
    }
    EACH(STORE)
}
