// In a group of this shape the hardware would rather count along Y first, while scans go by the linear id.
// standard: CL2.0
// global: 10,8
// local: 5,8
#define ADD(x, y) ((x) + (y))
#define AT(item) ((item) + 100 * get_group_id(0))
#define UINT(item) words[AT(item)]
#define LONG(item) (long)((ulong)UINT(item) << 32 | UINT((item) + 1))
#define FLOAT(item) floor(reals[AT(item)])
#ifdef REFERENCE
#define FOLD(type, of, op, nothing, end) ({ type sum = nothing; for (uint at = 0; at < (end); at++) sum = op(sum, of(at)); sum; })
#define REDUCE(type, of, name, op, nothing) FOLD(type, of, op, nothing, 40)
#define INCLUSIVE(type, of, name, op, nothing) FOLD(type, of, op, nothing, item + 1)
#define EXCLUSIVE(type, of, name, op, nothing) FOLD(type, of, op, nothing, item)
#else
#define REDUCE(type, of, name, op, nothing) work_group_reduce_##name(of(item))
#define INCLUSIVE(type, of, name, op, nothing) work_group_scan_inclusive_##name(of(item))
#define EXCLUSIVE(type, of, name, op, nothing) work_group_scan_exclusive_##name(of(item))
int anyone(int x) { return work_group_any(x) != 0; }
#endif
TEST() {
    START;
    const uint item = get_local_id(0) + 5 * get_local_id(1);
    PUT(REDUCE(uint, UINT, add, ADD, 0)); PUT(INCLUSIVE(uint, UINT, add, ADD, 0)); PUT(EXCLUSIVE(uint, UINT, min, min, UINT_MAX));
    PUT_WIDE(EXCLUSIVE(long, LONG, max, max, LONG_MIN)); NEAR(INCLUSIVE(float, FLOAT, min, fmin, INFINITY));
#ifdef REFERENCE
    PUT_WIDE(LONG(3 + 5 * 6)); PUT(get_group_id(0) == 1); PUT(get_group_id(0) == 1);
#else
    PUT_WIDE(work_group_broadcast(LONG(item), 3, five + 1)); PUT(anyone(id == 77)); PUT(work_group_all(id - 32) != 0);
#endif
}
