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

// The products of cl_intel_subgroup_split_matrix_multiply_accumulate and of tf32 are declared only to be refused.
#define __XEBEC_ABSENT(NAME, A, B, C, WHY) C __attribute__((overloadable, unavailable(WHY))) intel_sub_group_##NAME(A, B, C);
#define __XEBEC_HALF_ROWS(NAME, A, B, C, WHY)                                             \
    __XEBEC_ABSENT(NAME, A, B##8, C##2, WHY) __XEBEC_ABSENT(NAME, A##2, B##8, C##4, WHY) \
    __XEBEC_ABSENT(NAME, A##4, B##8, C##8, WHY)
#define __XEBEC_SPLIT(TYPES, K, A, B, C) \
    __XEBEC_HALF_ROWS(TYPES##_split_matrix_mad_k##K, A, B, C, "split matrix products are not supported")
__XEBEC_SPLIT(i8_i8, 32, int, int, int) __XEBEC_SPLIT(i8_u8, 32, int, uint, int)
__XEBEC_SPLIT(u8_i8, 32, uint, int, int) __XEBEC_SPLIT(u8_u8, 32, uint, uint, int)
__XEBEC_SPLIT(f16_f16, 16, int, int, float) __XEBEC_SPLIT(bf16_bf16, 16, int, int, float)
__XEBEC_ABSENT(tf32_tf32_matrix_mad_k8, float, float8, float, "products of tf32 are not supported")
__XEBEC_HALF_ROWS(tf32_tf32_matrix_mad_k8, float, float, float, "products of tf32 are not supported")
