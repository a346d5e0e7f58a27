// Results depend on the width, so each work-item spells out its own. A result of 1 says that they agree.
// standard: CL2.0
// emits: r[a0.0]<1,0>
// emits: r[a0.8]<1,0>
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#ifdef REFERENCE
#define SAME(x, y) PUT(1)
#define SCANS(type, of, name, op, nothing) PUT(1), PUT(1), PUT(1)
#else
#define SAME(x, y) PUT((x) == (y))
#define SCANS(type, of, name, op, nothing) do {                                                       \
    type all = nothing, before = nothing, own = of(id);                                               \
    for (uint other = 0; other < size; other++) {                                                     \
        if (other == lane) before = all;                                                              \
        all = op(all, of(first + other));                                                             \
    }                                                                                                 \
    SAME(sub_group_reduce_##name(own), all); SAME(sub_group_scan_exclusive_##name(own), before);      \
    SAME(sub_group_scan_inclusive_##name(own), (type)op(before, own)); } while (0)
uint from_lane(uint x, uint lane) { return sub_group_broadcast(x, lane); }
#endif
#define ADD(x, y) ((x) + (y))
#define UINT(item) words[item]
#define INT(item) (int)words[item]
#define LONG(item) (long)((ulong)words[item] << 32 | words[(item) + 1])
#define FLOAT(item) floor(reals[item])
#define HALF(item) (half)floor(reals[item])
TEST() {
    START;
#ifndef REFERENCE
    const uint lane = get_sub_group_local_id(), size = get_sub_group_size(), first = id - lane;
#endif
    SCANS(uint, UINT, add, ADD, 0); SCANS(uint, UINT, min, min, UINT_MAX); SCANS(int, INT, max, max, INT_MIN);
    SCANS(long, LONG, min, min, LONG_MAX); SCANS(float, FLOAT, max, fmax, -INFINITY); SCANS(half, HALF, add, ADD, 0);
    SAME(sub_group_broadcast(LONG(id), 3), LONG(first + 3)); SAME(from_lane(words[id], size - 1), words[first + size - 1]);
    SAME(!sub_group_any(id == 20 ? 256 : 0), 20 - first >= size); SAME(!sub_group_all(id - 75), 75 - first < size);
    // Sub-groups go round different numbers of times.
    uint sum = 0;
#ifndef REFERENCE
    for (uint round = 0; round <= get_sub_group_id(); round++) sum += from_lane(words[id], round) - words[first + round];
#endif
    PUT(sum);
}
