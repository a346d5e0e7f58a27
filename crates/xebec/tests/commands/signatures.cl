// Each kernel calls one function through a pointer, from divergent code, and keeps values live across the call.
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CALLED __attribute__((noinline))
#define CASE(name, ...) \
    kernel void name##_case(global ulong *out, global uint *in) { \
        local uint shared[64]; \
        size_t id = get_global_id(0); \
        uint n = in[id], kept = in[id + 1] * 3; \
        __typeof__(&name) volatile call = name; \
        ulong answer = 1; \
        if (n % 5) { __VA_ARGS__; } \
        out[id] = answer * 7 + kept; \
    }

CALLED long scalars(char a, long b, short c, float d, uchar e, int f, half g) {
    return a + b * 3 + c * 5 + as_int(d) + e * 7 + f + as_ushort(g);
}
CASE(scalars, answer = call(n, (long)n << 20, n >> 3, n, n >> 9, ~n, as_half((ushort)(n & 0x3fff))))

CALLED char narrow(short a, char b) { return a >> 4 ^ b; }
CASE(narrow, answer = call(n, n >> 16))

CALLED bool truth(bool a, uint b, bool c) { return b & 4 ? a : !c; }
CASE(truth, answer = call(n & 1, n, n & 2))

CALLED int4 vectors(char4 a, short2 b, int4 c, long2 d) { return convert_int4(a) + (b.x - 2 * b.y) + c.wzyx + (int)(d.x >> 8) - (int)(d.y >> 32); }
CASE(vectors, int4 r = call(as_char4(n), as_short2(~n), (int4)(n, 1, n >> 1, id), (long2)((long)n << 9, (long)n << 30));
     answer = r.x + 3L * r.y + 5L * r.z + 7L * r.w)

CALLED short3 odd_vectors(int3 a, char3 b, uint c) { return convert_short3(a.zxy) + convert_short3(b) + (short)c; }
CASE(odd_vectors, short3 r = call((int3)(n, n >> 5, id), as_char4(n).xyz, n >> 7); answer = r.x + 3L * r.y + 5L * r.z)

CALLED long many(long a, long b, int8 c, long d, char e, int4 f, short g, long h, int i) {
    return a + 2 * b + 3 * c.s0 + 5 * c.s7 + 7 * d + 11 * e + 13 * f.x + 17 * f.w + 19 * g + 23 * h + 29L * i;
}
CASE(many, answer = call(n, ~(long)n, (int8)(n >> 8, 1, 2, 3, 4, 5, 6, id), (long)n << 17, n, (int4)(n >> 9, 0, 0, n >> 10), n >> 2, (long)n << 11, n))

CALLED uint16 wide_result(uint a) { return (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * a + 1; }
CASE(wide_result, uint16 r = call(n); answer = r.s0 + 3L * r.s5 + 5L * r.sa + 7L * r.sf)

CALLED uint16 wide_both(uint16 a, uint b) { return a.sfedcba9876543210 * b; }
CASE(wide_both, uint16 r = call((uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + n, id); answer = r.s0 + 3L * r.s5 + 7L * r.sf)

typedef struct { int a; short b; char c; } small;
typedef struct { long a; int b, c; } medium;
// With `tag` first, IGC 1.0.12504 loses the store to it in `gives_large`.
typedef struct { long wide; char tag; int rest[9]; } large;

CALLED int takes_small(small s, int n) { return s.a + 3 * s.b + 5 * s.c + n; }
CASE(takes_small, answer = call((small){n, n >> 4, n >> 9}, id))
CALLED small gives_small(int n) { return (small){n * 3, n >> 4, n >> 9}; }
CASE(gives_small, small s = call(n); answer = s.a + 3L * s.b + 5L * s.c)

CALLED long takes_medium(char first, medium m) { return first + m.a + 3 * m.b + 5L * m.c; }
CASE(takes_medium, answer = call(n, (medium){(long)n << 13, n >> 4, id}))
CALLED medium gives_medium(int n) { return (medium){(long)n << 13, n >> 4, ~n}; }
CASE(gives_medium, medium m = call(n); answer = m.a + 3L * m.b + 5L * m.c)

// That release makes no copy for this call, so the caller does not look at its struct again.
CALLED long takes_large(large l, uint at) {
    l.rest[at % 9] += 100;
    return l.tag + l.wide + l.rest[at / 9 % 9];
}
CASE(takes_large, large l = {(long)n << 12, n, {1, 2, n, 4, 5, id, 7, 8, 9}}; answer = call(l, n))
CALLED large gives_large(int n) { return (large){(long)n << 12, n, {1, 2, n, 4, 5, ~n, 7, 8, 9}}; }
CASE(gives_large, large l = call(n); answer = l.tag + l.wide + l.rest[n % 9])

CALLED uint private_pointer(private uint *array, uint at) { return array[at % 4] += array[at / 4 % 4]; }
CASE(private_pointer, uint own[4] = {n, 2, id, 4}; answer = call(own, n); answer += own[n / 16 % 4])

CALLED uint named_pointers(global uint *far, local uint *near) { return *near += *far; }
CASE(named_pointers, shared[id] = id; answer = call(in + id + 1, shared + id); answer += shared[id])

CALLED uint generic_pointer(uint *place, uint n) { return *place += n; }
CASE(generic_pointer, shared[id] = id; out[id] = 9; answer = call(n & 2 ? (uint *)(shared + id) : (uint *)(out + id), n);
     answer += 3L * shared[id] + 5 * out[id])
CALLED uint generic_private(uint *place, uint n) { return *place -= n; }
CASE(generic_private, uint own = n >> 1; answer = call(&own, n); answer += own)

CALLED uint queries(uint n) { return n + (QUERIES ? get_global_id(0) * 3 + get_local_size(0) * 5 + get_num_groups(0) : 0); }
CASE(queries, answer = call(n))

CALLED uint nested(uint n) {
    volatile uint frame[8];
    __typeof__(&narrow) volatile inner = narrow;
    frame[n % 8] = n;
    return inner(n, n >> 8) + frame[n % 8];
}
CASE(nested, answer = call(n))
