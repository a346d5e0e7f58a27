// Each kernel leans on one part of the simulator. `igc.rs` holds the right answers.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void ids(global uint *out) {
    uint at = 0;
    for (int d = 2; d >= 0; d--) at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    out[3 * at] = get_local_id(0) | get_local_id(1) << 8 | get_local_id(2) << 16 | get_work_dim() << 24;
    out[3 * at + 1] = get_group_id(0) | get_group_id(1) << 8 | get_group_id(2) << 16 | get_num_groups(0) << 24;
    out[3 * at + 2] = get_global_id(0) | get_global_id(1) << 8 | get_global_id(2) << 16 | get_local_size(1) << 24;
}

kernel void integers(global uint *out, global const uint *in) {
    uint i = get_global_id(0), a = in[2 * i], b = in[2 * i + 1];
    out += 12 * i;
    out[0] = a * b;
    out[1] = mul_hi(a, b);
    out[2] = mul_hi((int)a, (int)b);
    out[3] = a / (b >> 9 | 1);
    out[4] = (int)a % ((int)b >> 20 | 2);
    out[5] = rotate(a, b) ^ a << b ^ (int)a >> b;
    out[6] = clz(a >> b) | popcount(b) << 8;
    out[7] = add_sat((int)a, (int)b);
    out[8] = sub_sat(a, b);
    out[9] = (uchar)max((char)a, (char)b) | (ushort)((short)a * (short)b) << 8;
    out[10] = bitselect(a, b, a >> 7);
    out[11] = convert_uchar_sat((short)a) | abs((short)b) << 8;
}

kernel void longs(global ulong *out, global const ulong *in) {
    uint i = get_global_id(0);
    ulong a = in[2 * i], b = in[2 * i + 1];
    out += 5 * i;
    out[0] = a + b;
    out[1] = a - b;
    out[2] = a * b;
    out[3] = a / (b >> 27 | 1);
    out[4] = (long)a < (long)b ? a << b : (long)a >> b;
}

kernel void floats(global float *out, global const float *in) {
    uint i = get_global_id(0);
    float a = in[2 * i], b = in[2 * i + 1];
    out += 10 * i;
    out[0] = fma(a, b, -a);
    out[1] = fmin(a, -fabs(b));
    out[2] = floor(a) + rint(b) * 1024.0f;
    out[3] = clamp(a, 0.0f, 1.0f);
    out[4] = (int)a;
    out[5] = convert_float_rtz(as_uint(a));
    out[6] = a * 0x1p-70f * (b * 0x1p-70f);
    out[7] = a / b;
    out[8] = sqrt(fabs(a));
    out[9] = (half)floor(a) * (half)0.5f + (half)3.0f;
}

kernel void functions(global float *out, global const float *in) {
    uint i = get_global_id(0);
    float a = in[i];
    vstore4((float4)(sin(a), native_exp2(a / 8), log(fabs(a)), native_cos(a) * native_rsqrt(fabs(a))), i, out);
}

kernel void diverges(global uint *out, global const uint *in) {
    uint i = get_global_id(0), n = in[i] % 1000, steps = 0;
    if (n % 7 == 3) return;
    while (n > 1) {
        if (++steps > 90) break;
        if (n % 2 == 0) { n /= 2; continue; }
        for (uint k = 0; k < n % 3; k++) steps += in[k] & 1;
        n = 3 * n + 1;
    }
    switch (steps % 4) {
        case 0: out[i] = steps; break;
        case 1: out[i] = in[steps % 8];
        case 2: out[i] += n;
    }
}

kernel void arrays(global uint *out, global const uint *in) {
    uint i = get_global_id(0), small[4], large[300];
    for (int k = 0; k < 4; k++) small[k] = in[i] >> k;
    for (int k = 0; k < 300; k++) large[k] = in[i] * k;
    small[in[i] % 4] = 5;
    large[in[i] % 300] = 7;
    out[i] = small[in[i] / 4 % 4] + large[in[i] / 8 % 300];
}

kernel void spills(global uint *out, global const uint *in) {
    uint i = get_global_id(0), v[150];
    #pragma unroll
    for (int k = 0; k < 150; k++) v[k] = in[i] * (2 * k + 1);
    for (uint round = 0; round < in[i] % 3; round++) {
        #pragma unroll
        for (int k = 0; k < 150; k++) v[k] += v[(k + 37) % 150] >> 3;
    }
    uint sum = 0;
    #pragma unroll
    for (int k = 0; k < 150; k++) sum ^= v[k];
    out[i] = sum;
}

kernel void reduces(global uint *out, global const uint *in, local ushort *first, local uint *sums) {
    local uchar last[96];
    uint i = get_local_id(0), size = get_local_size(0);
    last[i] = first[i] = sums[i] = in[get_global_id(0)];
    for (uint step = 1; step < size; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i % (2 * step) == 0 && i + step < size) sums[i] += sums[i + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = sums[0] + first[size - 1 - i] + last[(i + 1) % size];
}

kernel void atomics(global uint *out, global ulong *wide, global const uint *in) {
    local uint count;
    uint value = in[get_global_id(0)];
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    atomic_add(&out[value % 2], value);
    atomic_max((global int *)&out[2], (int)value);
    atomic_xor(&out[3], value);
    for (uint old = 0, seen; (seen = atomic_cmpxchg(&out[4], old, old + 3)) != old;) old = seen;
    atom_add(wide, (ulong)value << 8);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_sub(&out[5], count);
}

kernel void spins(global uint *out) {
    local uint flag;
    if (get_local_id(0) == 0) flag = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) while ((out[0] = atomic_or(&flag, 0)) == 0) {}
    if (get_local_id(0) == 63) atomic_xchg(&flag, 42);
}

kernel void shuffles(global uint *out, global const uint *in) {
    uint i = get_global_id(0);
    out[i] = intel_sub_group_shuffle(in[i], get_sub_group_local_id() ^ 5) + sub_group_reduce_add(in[i]);
}

// Forced to SIMD32, IGC loses the upper half of a subroutine's result.
#if SIMD < 32
#define CALLED __attribute__((noinline))
#else
#define CALLED
#endif

CALLED uint halve(uint n) { return n % 2 ? 3 * n + 1 : n / 2; }
CALLED uint twice(uint n) { return n % 3 ? halve(halve(n)) : n; }

kernel void calls(global uint *out, global const uint *in) {
    uint i = get_global_id(0);
    out[i] = in[i] % 5 ? twice(in[i]) : halve(i);
}

typedef struct { char tag; int values[3]; short last; } record;
constant ushort primes[5] = {2, 3, 5, 7, 11};
constant ushort *constant halves[2] = {primes, primes + 3};
global uint launches = 100;

kernel void parameters(global uchar *out, char small, record r, long2 pair, global uint *nothing) {
    uint i = get_global_id(0);
    out[i] = small + r.tag + r.values[i % 3] + r.last + (pair.y >> 32) + halves[i % 2][i / 2 % 2] + (nothing == 0);
}

kernel void counts(global uint *out) { out[0] = ++launches; }

kernel void prints(int value) { printf("%d\n", value); }

kernel void copies(global uint *out, global const uint *in, int shift) {
    out[get_global_id(0)] = in[get_global_id(0) + shift];
}

kernel void copies_vectors(global uint4 *out, global const uchar *in, int shift) {
    out[get_global_id(0)] = ((global const uint4 *)(in + shift))[get_global_id(0)];
}

kernel void overruns(global uint *out, int private_index, int local_index, local uint *shared) {
    volatile uint own[300];
    own[private_index] = 1;
    shared[local_index] = 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = own[0] + shared[0];
}

kernel void skips_barrier(global uint *out) {
    if (get_local_id(0) >= 32) barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_local_id(0)] = 1;
}

kernel void never_ends(volatile global uint *flag) { while (*flag == 0) {} }

kernel void reads_junk(global uint *out, local uint *shared) { out[get_global_id(0)] = shared[get_local_id(0)]; }
