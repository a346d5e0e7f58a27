// Kernels that lead Intel's compiler through many forms of instruction and message.

kernel void integers(global uint *words, global ulong *longs, global uchar *bytes, global short *shorts, uint n) {
    size_t i = get_global_id(0);
    uint a = words[i], b = words[i + n];
    words[i] = rotate(a, 7u) + (a & b | ~a & n) + mul_hi(a, b) + a / b + clz(a) + popcount(b) + min(a, n);
    longs[i] = longs[i] * a + (longs[i + 1] >> (b & 63)) - n;
    bytes[i] = add_sat(bytes[i], (uchar)b);
    shorts[i] = abs(shorts[i]) + (short)a;
}

kernel void floats(global float4 *vectors, global float *out, global half *halves, float scale) {
    size_t i = get_global_id(0);
    float4 v = vectors[i];
    float sum = v.x / v.y + sqrt(v.z) + native_exp2(v.w) + floor(v.x * scale) + fmax(v.y, -1.5f);
    out[i] = clamp(sum, 0.0f, 1.0f) + (int)v.w + vload_half(i, halves);
    vstore_half(sum, i, halves);
}

kernel void memory(global int *data, global int *total, local int *shared, int n) {
    int own[40];
    for (int k = 0; k < 40; k++)
        own[k] = data[k] * k;
    shared[get_local_id(0)] = own[data[get_global_id(0)] % 40];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int k = 0; k < n && shared[k] != 0; k++) {
        if (shared[k] > 5)
            atomic_add(total, k);
        else
            atomic_cmpxchg(shared, k, n);
    }
    data[get_global_id(0)] = atomic_max(total + 1, shared[n]);
}

kernel void images(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, sampler, convert_float2(at)));
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void halves(global half4 *vectors, global half *out, global char4 *bytes, global ushort *shorts, half scale) {
    size_t i = get_global_id(0);
    half4 v = vectors[i];
    half sum = fma(v.x, v.y, scale) + sqrt(v.z) / v.w + floor(v.y) + (half)bytes[i].x + fabs(v.x) + sin(v.y);
    out[i] = sum > scale ? (half)((float)sum * 1.1f + v.x) : fmin(sum, v.z);
    bytes[i] = convert_char4_sat_rte(v) + mad_sat(bytes[i], bytes[i + 1], (char4)3) + rotate(bytes[i], bytes[i + 2]);
    shorts[i] = hadd(shorts[i], (ushort)sum) + mul_hi(shorts[i], shorts[i + 1]) + rotate(shorts[i], (ushort)3);
}

// IGC cannot build this one at SIMD32.
#ifndef WIDE
kernel void lanes(global int *ints, global float *floats, global long *longs, global uint *block) {
    size_t i = get_global_id(0);
    int value = ints[i];
    ints[i] = intel_sub_group_shuffle(value, value & 7) + sub_group_reduce_add(value) + sub_group_any(value > 3) +
              sub_group_scan_inclusive_max(value) + intel_sub_group_block_read(block);
    floats[i] = sub_group_reduce_min(floats[i]) + sub_group_broadcast(floats[i], ints[0]) +
                sub_group_scan_exclusive_add(floats[i]) + (float)longs[i] + convert_float_rtz(value);
    longs[i] = sub_group_reduce_add(longs[i]) + (long)floats[i + 1] + longs[i] / value + atom_add(longs, 3L);
    intel_sub_group_block_write2(block, (uint2)(value, abs_diff(value, 9)));
}
#endif
