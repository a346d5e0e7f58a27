// A group of one, in which every id is uniform.
// global: 3
// local: 1
__attribute__((reqd_work_group_size(1, 1, 1))) TEST() {
    START;
    local uint shared[4];
    uint own[7];
    for (uint i = 0; i < 7; i++) own[i] = shared[i % 4] = WORD(i);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(own[WORD(0) % 7]); PUT(atomic_add(shared + id, 2)); PUT(shared[id]); PUT(get_local_id(0)); NEAR(REAL(0) * REAL(1));
}
