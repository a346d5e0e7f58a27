#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#define CALLED __attribute__((noinline))
#define KERNEL(name) kernel void name(global uint *out, global const uint *in)
#define ID get_global_id(0)

typedef uint (*step)(uint);
CALLED uint triple(uint n) { return 3 * n; }
CALLED uint flip(uint n) { return ~n; }
CALLED uint ones(uint n) { return n == 0 ? 0 : ones(n >> 1) * 3 + (n & 1); }
CALLED uint twice(step first, uint n) { return first(first(n)); }
constant step steps[3] = {triple, flip, ones};

KERNEL(table) { out[ID] = steps[in[ID] % 3](in[ID] >> 24); }
KERNEL(passed) { out[ID] = in[ID] & 2 ? twice(in[ID] & 1 ? triple : flip, in[ID]) : 5; }

CALLED uint odd(uint n, uint *trail);
CALLED uint even(uint n, uint *trail) {
    uint own[4] = {n, 2 * n, 3 * n, trail[n % 4]};
    return n == 0 ? own[3] : odd(n - 1, own) + own[n % 3];
}
CALLED uint odd(uint n, uint *trail) { return n == 0 ? 1 : 2 * even(n - 1, trail) + 1; }
KERNEL(mutual) {
    uint first[4] = {7, 8, 9, 10};
    out[ID] = even(in[ID] % 12, first);
}

CALLED uint fill(uint depth, uint at) {
    volatile uint frame[64];
    frame[at % 64] = depth;
    return depth == 0 ? 0 : fill(depth - 1, at + 1) + frame[at % 64];
}
KERNEL(large_frames) { out[ID] = fill(in[0], in[1]); }
CALLED uint descend(uint depth) { return depth == 0 ? 1 : descend(depth - 1) * 3 ^ depth; }
KERNEL(small_frames) { out[ID] = descend(in[0]); }

#ifdef QUERIES
CALLED uint where(uint axis) {
    return get_local_id(axis) | get_global_id(axis) << 4 | get_local_size(axis) << 12 | get_num_groups(axis) << 16
        | get_global_size(axis) << 20 | get_work_dim() << 28;
}
KERNEL(queries_in_a_function) {
    size_t row = (get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - get_global_offset(1);
    size_t at = row * get_global_size(0) + ID - get_global_offset(0);
    uint (*volatile query)(uint) = where;
    for (uint axis = 0; axis < 3; axis++) out[3 * at + axis] = query(axis);
}
#endif
