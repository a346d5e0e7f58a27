// cl_intel_split_work_group_barrier and cl_intel_subgroup_2d_block_io, which clang does not declare.
#pragma clang system_header

#define __XEBEC_TOGETHER void __attribute__((overloadable, convergent))

__XEBEC_TOGETHER intel_work_group_barrier_arrive(cl_mem_fence_flags);
__XEBEC_TOGETHER intel_work_group_barrier_wait(cl_mem_fence_flags);
#if __OPENCL_C_VERSION__ >= 200
__XEBEC_TOGETHER intel_work_group_barrier_arrive(cl_mem_fence_flags, memory_scope);
__XEBEC_TOGETHER intel_work_group_barrier_wait(cl_mem_fence_flags, memory_scope);
#endif

// They are declared for every target, so that one without them can say so.
#define __XEBEC_MOVE(KIND, ROWS, COLUMNS, T) \
    __XEBEC_TOGETHER intel_sub_group_2d_block_##KIND##_##ROWS##r##COLUMNS##c(__global void *, int, int, int, int2, __private T *);
#define __XEBEC_FETCH(KIND, ROWS, COLUMNS, T) \
    __XEBEC_TOGETHER intel_sub_group_2d_block_##KIND##_##ROWS##r##COLUMNS##c(__global void *, int, int, int, int2);
#define __XEBEC_FEW_ROWS(DECLARE, KIND, COLUMNS, T) \
    DECLARE(KIND, 1, COLUMNS, T) DECLARE(KIND, 2, COLUMNS, T) DECLARE(KIND, 4, COLUMNS, T) DECLARE(KIND, 8, COLUMNS, T)
#define __XEBEC_MANY_ROWS(DECLARE, KIND, COLUMNS, T) DECLARE(KIND, 16, COLUMNS, T) DECLARE(KIND, 32, COLUMNS, T)
#define __XEBEC_READS(BITS, COLUMNS, T)                                                                                  \
    __XEBEC_FEW_ROWS(__XEBEC_MOVE, read_##BITS, COLUMNS, T) __XEBEC_MANY_ROWS(__XEBEC_MOVE, read_##BITS, COLUMNS, T)     \
    __XEBEC_FEW_ROWS(__XEBEC_FETCH, prefetch_##BITS, COLUMNS, T) __XEBEC_MANY_ROWS(__XEBEC_FETCH, prefetch_##BITS, COLUMNS, T)

__XEBEC_READS(8b, 32x1, ushort) __XEBEC_READS(8b, 32x2, ushort)
__XEBEC_READS(8b, 16x1, uchar) __XEBEC_READS(8b, 16x2, uchar) __XEBEC_READS(8b, 16x4, uchar)
__XEBEC_READS(16b, 16x1, ushort) __XEBEC_READS(16b, 16x2, ushort)
__XEBEC_READS(32b, 8x1, uint) __XEBEC_READS(32b, 8x2, uint) __XEBEC_READS(32b, 16x1, uint)
__XEBEC_MOVE(read_transform_8b, 32, 16x1, uint)
__XEBEC_MOVE(read_transform_8b, 32, 16x2, uint)
__XEBEC_MOVE(read_transform_8b, 32, 16x4, uint)
__XEBEC_MANY_ROWS(__XEBEC_MOVE, read_transform_16b, 16x1, uint)
__XEBEC_MANY_ROWS(__XEBEC_MOVE, read_transform_16b, 16x2, uint)
__XEBEC_MANY_ROWS(__XEBEC_MOVE, read_transpose_32b, 8x1, uint)
__XEBEC_FEW_ROWS(__XEBEC_MOVE, write_8b, 16x1, uchar)
__XEBEC_FEW_ROWS(__XEBEC_MOVE, write_8b, 32x1, ushort)
__XEBEC_FEW_ROWS(__XEBEC_MOVE, write_16b, 16x1, ushort)
__XEBEC_FEW_ROWS(__XEBEC_MOVE, write_32b, 16x1, uint)
