// Kernels that lead IGC to forms which it has, but happens not to choose on the corpus.

kernel void arithmetic(global float *floats, global uint *words, global ushort2 *pairs, global short2 *shorts, uint n) {
    size_t i = get_global_id(0);
    floats[i] = native_rsqrt(floats[i]) + rint(floats[i + 1]) + clamp(fmax(floats[i + 2], floats[i + 3]), 0.0f, 1.0f);
    uint word = words[i];
    words[i] = popcount(word) + rotate(n, 5u) + ((ushort)word >> (n & 7));
    int packed = words[i + n];
    words[i + 1] = words[i + 2] * 4 + as_short2(packed).y;
    words[i + 3] = as_ushort2(word).y * as_ushort2(packed).x + as_ushort2(packed).y;
}

kernel void bytes(global uchar *data, global uint *out, uint n) {
    size_t i = get_global_id(0);
    uchar own[16];
    for (int k = 0; k < 16; k++)
        own[k] = data[i + k];
    own[n & 15] = n >> 8;
    out[i] = own[out[i] & 15] + own[n >> 4 & 15];
}

kernel void private_memory(global int *data, int n) {
    int own[400];
    for (int k = 0; k < n; k++)
        own[k] = data[k];
    data[get_global_id(0)] = own[data[get_global_id(0)]];
}

__attribute__((noinline)) int twice(global int *data, int value) { return data[value] * 2; }

kernel void calls(global int *data) {
    size_t i = get_global_id(0);
    data[i] = twice(data, data[i]) + twice(data, i);
}

kernel void spills(global uint *data, int n) {
    uint values[160];
#pragma unroll
    for (int k = 0; k < 160; k++)
        values[k] = data[get_global_id(0) + 64 * k];
    for (int round = 0; round < n; round++) {
#pragma unroll
        for (int k = 0; k < 160; k++)
            values[k] += values[(k + 37) % 160] >> 3;
    }
#pragma unroll
    for (int k = 0; k < 160; k++)
        data[get_global_id(0) + 64 * k] = values[k];
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void halves(global half *data, half x, half y) {
    size_t i = get_global_id(0);
    data[i] = data[i] * data[i + 1];
    data[i + 2] = x * y;
}

kernel void parts(global ulong *wide, global uint *out) {
    size_t i = get_global_id(0);
    ulong old = atom_xchg(wide + i, 1);
    out[i] = old >> 32;
    out[i + 1] = old;
}
