// cl_intel_bfloat16_conversions and cl_intel_subgroup_matrix_multiply_accumulate, which clang does not declare.
#pragma clang system_header

#define __XEBEC_BFLOAT(N)                                                                             \
    ushort##N __attribute__((overloadable, const)) intel_convert_bfloat16##N##_as_ushort##N(float##N); \
    float##N __attribute__((overloadable, const)) intel_convert_as_bfloat16##N##_float##N(ushort##N);
__XEBEC_BFLOAT() __XEBEC_BFLOAT(2) __XEBEC_BFLOAT(3) __XEBEC_BFLOAT(4) __XEBEC_BFLOAT(8) __XEBEC_BFLOAT(16)

// They are declared for every target, so that one without a matrix engine can say so.
#define __XEBEC_ROWS(NAME, A, B, C, M) \
    C##M __attribute__((overloadable, convergent)) intel_sub_group_##NAME(A##M, B##8, C##M);
#define __XEBEC_PRODUCT(NAME, A, B, C) \
    __XEBEC_ROWS(NAME, A, B, C, ) __XEBEC_ROWS(NAME, A, B, C, 2) __XEBEC_ROWS(NAME, A, B, C, 4) __XEBEC_ROWS(NAME, A, B, C, 8)
#define __XEBEC_SIGNS(BITS, K, A)                                          \
    __XEBEC_PRODUCT(i##BITS##_i##BITS##_matrix_mad_k##K, A, int, int)      \
    __XEBEC_PRODUCT(i##BITS##_u##BITS##_matrix_mad_k##K, A, uint, int)     \
    __XEBEC_PRODUCT(u##BITS##_i##BITS##_matrix_mad_k##K, u##A, int, int)   \
    __XEBEC_PRODUCT(u##BITS##_u##BITS##_matrix_mad_k##K, u##A, uint, int)
#define __XEBEC_PRODUCTS(A)                                \
    __XEBEC_SIGNS(8, 32, A) __XEBEC_SIGNS(4, 64, A)        \
    __XEBEC_PRODUCT(f16_f16_matrix_mad_k16, A, int, float) \
    __XEBEC_PRODUCT(bf16_bf16_matrix_mad_k16, A, int, float)

// For sub-groups of 8, and of 16.
__XEBEC_PRODUCTS(int) __XEBEC_PRODUCTS(short)
__XEBEC_PRODUCT(bf16_bf16_matrix_mad_k16, short, int, short)
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__XEBEC_PRODUCT(f16_f16_matrix_mad_k16, short, int, half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
