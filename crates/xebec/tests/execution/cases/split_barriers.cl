// Work between the two halves of a barrier, in a loop and in a callee. PoCL has only the whole barrier.
// global: 160
// local: 80
#ifdef REFERENCE
#define intel_work_group_barrier_arrive(flags)
#define intel_work_group_barrier_wait barrier
#else
void __attribute__((overloadable, convergent)) intel_work_group_barrier_arrive(cl_mem_fence_flags);
void __attribute__((overloadable, convergent)) intel_work_group_barrier_wait(cl_mem_fence_flags);
#endif

void wait_for_all(void) { intel_work_group_barrier_wait(CLK_LOCAL_MEM_FENCE); }

TEST() {
    START;
    local uint seats[2][80];
    uint own = get_local_id(0), sum = WORD(0);
    for (uint round = 0; round < five; round++) {
        seats[round % 2][own] = sum;
        intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < own % 3; i++)
            sum = sum * 33 + WORD(i);
        wait_for_all();
        sum ^= seats[round % 2][(own + 37) % 80];
    }
    PUT(sum);
    intel_work_group_barrier_arrive(CLK_GLOBAL_MEM_FENCE);
    intel_work_group_barrier_wait(CLK_GLOBAL_MEM_FENCE);
    PUT(exact[id - own + 79 - own]);
}
