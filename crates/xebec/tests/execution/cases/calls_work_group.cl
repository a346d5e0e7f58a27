// Barriers, queries and local memory in callees, and a kernel that a kernel calls.
// global: 16,6
// local: 8,3
// offset: 100,7,0
#define CALLED __attribute__((noinline))
CALLED uint in_group(void) { return get_local_id(0) + get_local_size(0) * get_local_id(1); }
CALLED uint where(uint axis) {
    return get_global_id(axis) + 3 * get_group_id(axis) + 5 * get_num_groups(axis) + 7 * get_global_size(axis) +
           11 * get_global_offset(axis) + 13 * get_work_dim();
}
CALLED uint pass_on(local uint *boxes, uint x, uint by) {
    boxes[in_group()] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = boxes[(in_group() + by) % 24];
    barrier(CLK_LOCAL_MEM_FENCE);
    return x;
}
CALLED kernel void inner(global uint *place, local uint *boxes, uint by) { *place = pass_on(boxes, *place + where(1), by); }

TEST() {
    START;
    local uint first[24], second[24];
    PUT(in_group()); PUT(where(0)); PUT(where(id % 3));
    uint x = WORD(0);
    for (uint i = 0; i < five; i++) x += pass_on(i & 1 ? first : second, x, i + 1);
    PUT(x);
    inner(exact + 3 * items + id, first, five);
}
