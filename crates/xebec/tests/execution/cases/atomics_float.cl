// Small whole numbers, so that the order of the additions does not matter.
// target: dg2, tgl, pvc, tgl, dg2
// standard: CL2.0
#if defined(REFERENCE) || defined(OCLOC)
#define UPDATE(cell, value) for (uint seen = 0, now;; seen = now) { \
    float old = as_float(seen); \
    if ((now = atomic_cmpxchg(cell, seen, as_uint(value))) == seen) break; }
#define ADD(space, cell, x) UPDATE((volatile space uint *)(cell), old + x)
#define MIN(space, cell, x) UPDATE((volatile space uint *)(cell), fmin(old, x))
#define MAX(space, cell, x) UPDATE((volatile space uint *)(cell), fmax(old, x))
#else
#define DECLARE(name) \
    float __attribute__((overloadable)) name(volatile global atomic_float *, float); \
    float __attribute__((overloadable)) name(volatile local atomic_float *, float);
DECLARE(atomic_fetch_add) DECLARE(atomic_fetch_min) DECLARE(atomic_fetch_max)
#define ADD(space, cell, x) atomic_fetch_add((volatile space atomic_float *)(cell), x);
#define MIN(space, cell, x) atomic_fetch_min((volatile space atomic_float *)(cell), x);
#define MAX(space, cell, x) atomic_fetch_max((volatile space atomic_float *)(cell), x);
#endif
TEST() {
    START;
    local float shared[3];
    float x = floor(REAL(0)) + 0.5f;
    if (get_local_id(0) < 3) shared[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    ADD(global, close + id % 2, x) MIN(global, close + 2, x) MAX(global, close + 3, x)
    ADD(local, shared, x) MIN(local, shared + 1, x) MAX(local, shared + 2, x)
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(as_uint(shared[id % 3]));
}
