// C11's atomics, which take generic pointers.
// standard: CL2.0
// extra: buffer 324
TEST(, global uint *cells) {
    START;
    uint x = WORD(0);
#ifdef REFERENCE
    atomic_add(cells + 80, x);
    PUT(cells[id]); PUT(id % 2); PUT(x); PUT(id % 2 ? 77 : x); PUT(0); PUT(1);
    cells[id] = 0;
#else
    global atomic_uint *own = (global atomic_uint *)cells + id;
    atomic_fetch_add_explicit((global atomic_uint *)cells + 80, x, memory_order_relaxed, memory_scope_device);
    PUT(atomic_load_explicit(own, memory_order_acquire));
    atomic_store(own, x);
    uint expected = x + 1 - id % 2;
    PUT(atomic_compare_exchange_strong(own, &expected, 77)); PUT(expected);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
    PUT(atomic_exchange_explicit(own, 0, memory_order_release));
    PUT(atomic_flag_test_and_set((global atomic_flag *)own)); PUT(atomic_flag_test_and_set((global atomic_flag *)own));
    atomic_flag_clear((global atomic_flag *)own);
#endif
}
