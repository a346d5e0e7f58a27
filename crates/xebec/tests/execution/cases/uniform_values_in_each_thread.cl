// Uniform control flow that differs between threads. A fused EU then runs its partner's blocks with every lane off,
// and must not change the values that leave a loop, a phi or a shared frame.
// standard: CL2.0
// global: 128
// local: 64

#ifdef REFERENCE
#define THREAD (get_local_id(0) / 16)
#else
#define THREAD get_sub_group_id()
__attribute__((intel_reqd_sub_group_size(16)))
#endif
TEST() {
    START;
    const uint thread = THREAD;
    uint last = five, table[6];
    for (uint round = 0; round < 2 + (thread * 7 & 3) * five; round++) {
        last = last * 31 + words[round];
        PUT(last + id);
    }
    PUT(last);

    uint chosen;
    if (thread & 1) {
        chosen = words[five] * 3;
        PUT(id);
    } else {
        chosen = words[five + 1] ^ last;
        NEAR(reals[id]);
    }
    PUT(chosen);

    for (uint index = 0; index < 6; index++) table[index] = index + five;
    if (thread == 2) table[five % 6] = 77;
    PUT(table[(five + 6) % 6] + table[id % 6]);
}
