// In a group of this shape the hardware counts along Y first, so a sub-group's local ids are not consecutive.
// standard: CL2.0
// global: 10,8
// local: 5,8
TEST() {
    START;
#ifdef REFERENCE
    PUT(1); PUT(1);
#else
    local uint takers[64];
    uint item = get_local_linear_id(), first = get_sub_group_id() * get_max_sub_group_size();
    takers[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(takers + first + get_sub_group_local_id());
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(takers[item]); PUT(get_sub_group_size() == min(40 - first, get_max_sub_group_size()));
#endif
}
