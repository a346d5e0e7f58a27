// Each line is a program of its own. Between them they use the language and each part of its library.
kernel void k(global int *p, int n) { for (int i = get_global_id(0); i < n; i += 3) p[i] += p[i + 1] / n; }
kernel void k(global uint *p, uint n) { uint x = p[get_local_id(1)]; switch (x) { case 1: x *= n; case 2: x %= n; break; case 9: return; } *p = x; }
kernel void k(global long *p, long n) { long x = p[get_global_id(0)]; p[1] = (x << n) ^ (x / n) ^ ((ulong)x >> 7); }
kernel void k(global int *p) { int x = *p; if (x & get_local_id(0)) goto b; a: x += p[x]; b: x ^= p[2]; if (x > 3) goto a; *p = x; }
kernel void k(global float *p) { float s = 0; _Pragma("unroll 2") for (int i = 0; i < 8; i++) s += p[i] * p[i + get_group_id(0)]; *p = s; }
kernel void k(global float4 *p, int i) { float4 v = p[get_global_id(0)]; v[i] = -v.x; *p = v.wzyx < v ? v : v * 2; }
kernel void k(global char3 *p, short8 s) { p[get_global_id(0)] += convert_char3(s.s012); }
kernel void k(global double *p, float f) { p[get_global_id(0)] = *p > f ? *p + f : (long)p[1]; }
kernel void k(global half *p, half h) { p[get_global_id(0)] = *p * h + (int)h; }
kernel void k(global int *p, int n) { int a[6] = {1, 2, 3}; a[n] = 4; *p = a[get_local_id(0)]; }
kernel void k(global int *p, int n) { int a[300]; a[n] = 4; a[*p] = n; *p = a[get_local_id(0)]; }
typedef struct { char c; long l[2]; } s; kernel void k(global s *p, s v) { v.l[v.c]++; p[get_global_id(0)] = v; p[9] = (s){0}; }
typedef struct __attribute__((packed)) { char c; int i; } s; kernel void k(global s *p, constant s *q) { p[get_global_id(0)].i = q->i; p[1] = q[2]; }
constant short t[3] = {2, 3, 5}; constant short *constant r = t + 1; global long g = 7; kernel void k(global int *p) { *p = r[*p] + g++; }
global int a; global int *global b[2] = {&a, 0}; kernel void k(int i) { *b[i] = (long)&a; }
kernel void k(global int *p, local int *q) { local int l[8]; l[get_local_id(0)] = *q; barrier(CLK_LOCAL_MEM_FENCE); *p = l[*p]; }
kernel void k(global int *p, local int *q) { int x = 1; int *g = *p ? (int *)q : p[1] ? (int *)p : &x; *g = !to_local(g) + get_fence(g); *p = x; }
kernel void k(global ulong *p) { *(global int *)p[get_global_id(0)] = (global char *)p - (global char *)p[1]; }
kernel void k(global ulong *p, uint d) { *p = get_global_size(d) + get_num_groups(1) + get_work_dim() + get_global_linear_id() + get_enqueued_local_size(0); }
kernel void k(global uint *p) { *p = get_sub_group_size() + get_sub_group_id() + get_num_sub_groups() + get_sub_group_local_id(); }
__attribute__((reqd_work_group_size(8, 2, 1), intel_reqd_sub_group_size(16), vec_type_hint(uint4))) kernel void k(global ulong *restrict p) { *p = get_local_size(0) + get_local_linear_id(); }
__attribute__((noinline)) int f(int x, int *y) { return x * *y + get_local_id(0); } kernel void k(global int *p) { int y = *p; *p = f(p[1], &y) + f(y, p); }
int f(int x) { return x < 2 ? x : f(x - 1) * f(x - 2); } kernel void k(global int *p) { *p = f(*p); }
typedef struct { int a[3]; } s; __attribute__((noinline)) s f(s v, int i) { v.a[i]++; return v; } kernel void k(global s *p) { *p = f(*p, p->a[0]); }
kernel void j(global int *p) { local int l; l = *p; barrier(1); p[1] = l; } kernel void k(global int *p) { j(p + 1); }
int helper(int); extern global int counter; int back(int x) { return x + 1; } kernel void k(global int *p) { *p = helper(counter); }
_Pragma("OPENCL EXTENSION __cl_clang_function_pointers : enable") int f(int x) { return x + 1; } int g(int x) { return x * x; } kernel void k(global int *p) { int (*h)(int) = *p ? f : g; *p = h(p[1]); }
kernel void k(global float *p) { *p = sqrt(p[get_global_id(0)]); }
kernel void k(global float2 *p) { *p = fmax(p[get_global_id(0)], 1.0f); }
kernel void k(global half *p) { *p = mad(p[0], p[1], p[2]); }
kernel void k(global double *p) { *p = fabs(p[1]); }
kernel void k(global float *p, global int *e) { *p = frexp(p[1], e); }
kernel void k(global float2 *p, int n) { *p = ldexp(p[1], n); }
kernel void k(global float4 *p) { p->x = dot(p[1], p[2]) + fast_length(p[3]); }
kernel void k(global float3 *p) { *p = cross(p[1], p[2]); }
kernel void k(global float *p, global uint *q) { *p = nan(*q); *q = ilogb(p[1]); }
kernel void k(global float2 *p, global int2 *q) { *q = isnan(*p); q->x = any(q[1]) + isless(p->x, p->y); }
kernel void k(global uint *p) { *p = rotate(p[get_global_id(0)], p[1]); }
kernel void k(global short2 *p) { *p = clamp(p[0], p[1], p[2]); }
kernel void k(global long *p) { *p = clz(p[1]) + popcount(p[2]); }
kernel void k(global int *p, short a, ushort b) { *p = upsample(a, b) + mul24(p[1], p[2]); }
kernel void k(global float4 *p, global uint4 *m) { *p = select(shuffle2(p[1], p[2], *m), p[3], m[1]); }
kernel void k(global char2 *p, global uchar2 *m) { *p = bitselect(shuffle(p[1], *m), p[2], p[3]); }
kernel void k(global uchar2 *p, global float2 *q) { *p = convert_uchar2_sat_rtp(*q); }
kernel void k(global float *p, global long *q) { *p = convert_float_rtz(*q); *q = convert_ushort_sat(q[1]); }
kernel void k(global int *p, constant int *q) { vstore3(vload3(get_global_id(0), q), 1, p); prefetch(p, 4); }
kernel void k(global half *p) { vstorea_half2_rtz(vload_half2(get_global_id(0), p), 1, p); vstore_half(vload_half(0, p), 9, p); }
kernel void k(global int *p, local uint *q) { *p = atomic_add(p + get_global_id(0), 2) + atomic_cmpxchg(q, 1, 2) + atomic_inc(q); }
kernel void k(global atomic_long *p, long e) { atomic_compare_exchange_strong(p, &e, 3); atomic_store_explicit(p, e, memory_order_release, memory_scope_work_group); }
kernel void k(global atomic_float *p, global atomic_flag *f) { if (atomic_flag_test_and_set(f)) atomic_exchange(p, atomic_load(p + 1)); atomic_flag_clear(f); }
kernel void k(global int *p) { *p = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); sub_group_barrier(1); atomic_work_item_fence(3, memory_order_acquire, memory_scope_device); }
kernel void k(local int *p) { *p = 1; intel_work_group_barrier_arrive(1); p[2] = 3; intel_work_group_barrier_wait(1); }
kernel void k(global int *p) { *p = sub_group_scan_exclusive_add(p[get_global_id(0)]); }
kernel void k(global float *p) { *p = work_group_reduce_max(p[get_global_id(0)]); }
kernel void k(global int *p) { *p = work_group_broadcast(p[get_global_id(0)], 1, 2) + sub_group_any(*p); }
kernel void k(global uint *p) { *p = intel_sub_group_shuffle_down(p[get_global_id(0)], p[1], 2) + sub_group_broadcast(*p, 1) + intel_sub_group_shuffle_xor(*p, 1); }
kernel void k(global uint *p) { intel_sub_group_block_write2(p + 64, intel_sub_group_block_read2(p)); }
kernel void k(global float2 *p, local float2 *q) { event_t e = async_work_group_strided_copy(q, p, 9, 2, 0); wait_group_events(1, &e); }
kernel void k(global float2 *p, int n) { printf("%d %s %v2hlf %p\n", n, "text", *p, p); }
kernel void k(read_only image2d_t i, sampler_t s, global float4 *p) { *p = read_imagef(i, s, p->xy); }
constant sampler_t s = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST; kernel void k(read_only image3d_t i, global int4 *p) { *p = read_imagei(i, s, *p); }
kernel void k(read_write image1d_array_t i, int2 at) { write_imageui(i, at, read_imageui(i, at + 1)); }
kernel void k(read_only image2d_depth_t i, write_only image1d_buffer_t b, int2 at) { write_imageh(b, 1, (half4)read_imagef(i, at)); }
kernel void k(read_only image2d_array_t i, global int2 *p) { *p = get_image_dim(i) + (int)get_image_array_size(i) + get_image_channel_order(i); }
__attribute__((noinline)) int f(image2d_t i) { return get_image_width(i); } kernel void k(image2d_t a, image2d_t b, global int *p) { *p = f(a) + f(b); }
kernel void k(read_only image2d_t i, write_only image2d_t o, int2 at) { intel_sub_group_block_write2(o, at, intel_sub_group_block_read2(i, at)); }
__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int2 *p, global int8 *q) { *p = intel_sub_group_i8_i8_matrix_mad_k32(p[1], *q, p[2]); }
__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global short *p, global int8 *q) { *p = intel_sub_group_bf16_bf16_matrix_mad_k16(p[1], *q, p[2]); }
kernel void k(global float2 *p) { *p = intel_convert_as_bfloat162_float2(intel_convert_bfloat162_as_ushort2(p[1])); }
__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global uint *p, int2 at) { uint t[2]; intel_sub_group_2d_block_read_32b_2r16x1c(p, 64, 8, 64, at, t); intel_sub_group_2d_block_write_32b_2r16x1c(p, 64, 8, 64, at + 2, t); }
