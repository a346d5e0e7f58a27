// C = A * B on the matrix engine, for bfloat16 and for signed bytes. Build with -DLANES=8 for dg2, -DLANES=16 for pvc.
//
// A sub-group keeps DOWN x ACROSS tiles of C in registers. A tile has 8 rows and LANES columns. One step multiplies
// 32 bytes of each row of A, which is 16 bfloats or 32 bytes, by as many rows of B.
//
// The matrices are stored in the order in which the engine takes them, as libraries prepare weights:
//   A[band of 8 * DOWN rows][step][row][8 dwords]
//   B[band of LANES * ACROSS columns][step][tile][8 dwords down][column]   a dword holds 2 or 4 rows of a column
//   C[row][column]
// Run one work-item for each ACROSS columns along x, and one for each 8 * DOWN rows along y.

#define DOWN 2
#define ACROSS 4

#if LANES == 8
#define LEFT int8
#define READ_LEFT(p) as_int8(intel_sub_group_block_read8(p))
#elif LANES == 16
#define LEFT short8
#define READ_LEFT(p) as_short8(intel_sub_group_block_read_us8((const global ushort *)(p)))
#else
#error "define LANES as 8 or 16"
#endif

// Debian's ocloc has the functions, but does not declare them.
#ifndef cl_intel_subgroup_matrix_multiply_accumulate
float8 __attribute__((overloadable)) intel_sub_group_bf16_bf16_matrix_mad_k16(LEFT a, int8 b, float8 sums);
int8 __attribute__((overloadable)) intel_sub_group_i8_i8_matrix_mad_k32(LEFT a, int8 b, int8 sums);
#endif

#define UNROLLED(i, count) _Pragma("unroll") for (uint i = 0; i < count; i++)

#define PRODUCT(name, SUM, multiply_add)                                                                  \
    __attribute__((intel_reqd_sub_group_size(LANES), reqd_work_group_size(LANES, 1, 1)))                  \
    kernel void name(const global uint *a, const global uint *b, global SUM *c, uint steps) {             \
        a += get_group_id(1) * steps * DOWN * 64;                                                         \
        b += get_group_id(0) * steps * ACROSS * 8 * LANES;                                                \
        SUM##8 sums[DOWN][ACROSS];                                                                        \
        UNROLLED(y, DOWN) UNROLLED(x, ACROSS) sums[y][x] = 0;                                             \
        for (uint step = 0; step < steps; step++) {                                                       \
            LEFT left[DOWN];                                                                              \
            UNROLLED(y, DOWN) left[y] = READ_LEFT(a + y * 64);                                            \
            UNROLLED(x, ACROSS) {                                                                         \
                int8 right = as_int8(intel_sub_group_block_read8(b + x * 8 * LANES));                     \
                UNROLLED(y, DOWN) sums[y][x] = multiply_add(left[y], right, sums[y][x]);                  \
            }                                                                                             \
            a += DOWN * 64;                                                                               \
            b += ACROSS * 8 * LANES;                                                                      \
        }                                                                                                 \
        uint width = get_num_groups(0) * ACROSS * LANES;                                                  \
        c += get_group_id(1) * DOWN * 8 * width + get_group_id(0) * ACROSS * LANES;                       \
        UNROLLED(y, DOWN) UNROLLED(row, 8) {                                                              \
            SUM##4 line = (SUM##4)(sums[y][0][row], sums[y][1][row], sums[y][2][row], sums[y][3][row]);   \
            intel_sub_group_block_write4((global uint *)(c + (y * 8 + row) * width), as_uint4(line));     \
        }                                                                                                 \
    }

PRODUCT(product_bf16, float, intel_sub_group_bf16_bf16_matrix_mad_k16)
PRODUCT(product_int8, int, intel_sub_group_i8_i8_matrix_mad_k32)
