// cl_intel_subgroups and its forms for other types. Clang declares them only in a header that takes long to read.
#pragma clang system_header

#define __XEBEC_SHARED __attribute__((overloadable, convergent))
#define __XEBEC_SHUFFLES(T)                                    \
    T __XEBEC_SHARED intel_sub_group_shuffle(T, uint);         \
    T __XEBEC_SHARED intel_sub_group_shuffle_xor(T, uint);     \
    T __XEBEC_SHARED intel_sub_group_shuffle_up(T, T, uint);   \
    T __XEBEC_SHARED intel_sub_group_shuffle_down(T, T, uint);
#define __XEBEC_BROADCAST(T) T __XEBEC_SHARED intel_sub_group_broadcast(T, uint);
#define __XEBEC_SIZES(EACH, T) EACH(T) EACH(T##2) EACH(T##3) EACH(T##4) EACH(T##8) EACH(T##16)
#define __XEBEC_SCANS(T, OP)                                 \
    T __XEBEC_SHARED intel_sub_group_reduce##OP(T);          \
    T __XEBEC_SHARED intel_sub_group_scan_inclusive##OP(T);  \
    T __XEBEC_SHARED intel_sub_group_scan_exclusive##OP(T);
#define __XEBEC_NARROW(T)                                                   \
    __XEBEC_SIZES(__XEBEC_SHUFFLES, T) __XEBEC_SIZES(__XEBEC_BROADCAST, T) \
    __XEBEC_SCANS(T, _add) __XEBEC_SCANS(T, _min) __XEBEC_SCANS(T, _max)
#if __OPENCL_C_VERSION__ >= 300 && !defined(__opencl_c_images)
#define __XEBEC_IMAGE_BLOCK(T, KIND, N, READ, WRITE)
#else
#define __XEBEC_IMAGE_BLOCK(T, KIND, N, READ, WRITE)                               \
    T##N __XEBEC_SHARED intel_sub_group_block_read##KIND##N(READ image2d_t, int2); \
    void __XEBEC_SHARED intel_sub_group_block_write##KIND##N(WRITE image2d_t, int2, T##N);
#endif
#if __OPENCL_C_VERSION__ >= 200
#define __XEBEC_READ_WRITE_BLOCK(T, KIND, N) __XEBEC_IMAGE_BLOCK(T, KIND, N, __read_write, __read_write)
#else
#define __XEBEC_READ_WRITE_BLOCK(T, KIND, N)
#endif
#define __XEBEC_BLOCK(T, KIND, N)                                                \
    __XEBEC_IMAGE_BLOCK(T, KIND, N, __read_only, __write_only)                   \
    __XEBEC_READ_WRITE_BLOCK(T, KIND, N)                                         \
    T##N __XEBEC_SHARED intel_sub_group_block_read##KIND##N(const __global T *); \
    void __XEBEC_SHARED intel_sub_group_block_write##KIND##N(__global T *, T##N);
#define __XEBEC_BLOCKS(T, KIND) \
    __XEBEC_BLOCK(T, KIND, ) __XEBEC_BLOCK(T, KIND, 2) __XEBEC_BLOCK(T, KIND, 4) __XEBEC_BLOCK(T, KIND, 8)

__XEBEC_SIZES(__XEBEC_SHUFFLES, int) __XEBEC_SIZES(__XEBEC_SHUFFLES, uint) __XEBEC_SIZES(__XEBEC_SHUFFLES, float)
__XEBEC_SHUFFLES(long) __XEBEC_SHUFFLES(ulong)
#ifdef cl_khr_fp64
__XEBEC_SHUFFLES(double)
#endif
__XEBEC_NARROW(char) __XEBEC_NARROW(uchar) __XEBEC_NARROW(short) __XEBEC_NARROW(ushort)
__XEBEC_BLOCKS(uint, ) __XEBEC_BLOCKS(uint, _ui) __XEBEC_BLOCKS(ushort, _us) __XEBEC_BLOCKS(ulong, _ul)
__XEBEC_BLOCKS(uchar, _uc) __XEBEC_BLOCK(uchar, _uc, 16)

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__XEBEC_SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
