// Shared cells get only operations whose order does not matter. Old values are taken from a work-item's own cell.
// extra: buffer 64, buffer 320
#define SHARED(space, cells) \
    atomic_add(cells, x); atomic_sub(cells + 1, five); atomic_inc(cells + 2 + id % 2); atomic_min(cells + 4, x | 64); \
    atomic_max((volatile space int *)cells + 5, (int)x); atomic_xor(cells + 6, x); \
    if (x % 3 == 0) { atomic_or(cells + 7, 1u << id % 32); atomic_and(cells + 8, ~(1u << id % 32)); atomic_dec(cells + 9); } \
    for (uint seen = 0, now; (now = atomic_cmpxchg(cells + 10, seen, seen + id)) != seen;) seen = now;
#define OWN(space, cell) \
    PUT(atomic_xchg(cell, x)); PUT(atomic_add(cell, 3)); PUT(atomic_cmpxchg(cell, x + 2 + id % 2, 50)); PUT(atomic_dec(cell)); \
    PUT(atomic_min((volatile space int *)cell, -7)); PUT(atomic_max(cell, 1000u)); \
    PUT(as_uint(atomic_xchg((volatile space float *)cell, 1.5f))); PUT(*(cell));
TEST(, volatile global uint *cells, volatile global uint *own) {
    START;
    volatile local uint shared[16], mine[40];
    uint x = WORD(0), item = get_local_id(0);
    if (item < 16) shared[item] = words[item];
    mine[item] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    SHARED(global, cells) SHARED(local, shared) OWN(global, own + id) OWN(local, mine + item)
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(shared[item % 16]);
}
