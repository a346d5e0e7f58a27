// standard: CL2.0
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define UPDATE(space, cells)                                                                         \
    atom_add(cells, WIDE(0)); atom_sub(cells + id % 2, 0x100000001ul); atom_inc(cells); atom_xor(cells + 2, WIDE(1)); \
    atom_max(cells + 3, WIDE(2)); atom_min((volatile space long *)cells + 4, (long)WIDE(3))
#ifdef REFERENCE
#define add_anywhere(cell, x) atom_add(cell, x)
#else
void add_anywhere(volatile ulong *cell, ulong x) { atomic_fetch_add((volatile atomic_ulong *)cell, x); }
#endif
TEST() {
    START;
    local ulong shared[48];
    volatile global ulong *cells = (volatile global ulong *)(exact + 100 * items), *own = cells + 8 + id;
    volatile local ulong *near = shared, *mine = near + 8 + get_local_id(0);
    if (get_local_id(0) < 8) shared[get_local_id(0)] = 0;
    *mine = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    UPDATE(global, cells);
    UPDATE(local, near);
    add_anywhere(cells + 5, WIDE(4)); add_anywhere(near + 5, WIDE(4));
    PUT_WIDE(atom_xchg(own, WIDE(0))); PUT_WIDE(atom_cmpxchg(own, id % 3 ? WIDE(0) : WIDE(0) ^ 1ul << 40, WIDE(1)));
    if (id % 5) PUT_WIDE(atom_dec(own));
    PUT_WIDE(atom_cmpxchg(mine, 7 + id % 2, WIDE(1))); PUT_WIDE(atom_and(mine, WIDE(2)));
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT_WIDE(shared[id % 6]); PUT_WIDE(*mine);
}
