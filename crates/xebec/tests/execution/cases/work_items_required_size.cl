// The hardware makes the local ids for sizes such as this one.
// standard: CL2.0
// global: 16,8,2
// local: 8,4,2
#ifdef REFERENCE
#define get_global_linear_id() id
#define get_enqueued_local_size get_local_size
#define get_local_linear_id() (get_local_id(0) + 8 * get_local_id(1) + 32 * get_local_id(2))
#endif
__attribute__((reqd_work_group_size(8, 4, 2))) TEST() {
    START;
    PUT(get_local_id(0)); PUT(get_local_id(1)); PUT(get_local_id(2)); PUT(get_local_size(1)); PUT(get_group_id(1));
    PUT(get_global_linear_id()); PUT(get_local_linear_id()); PUT(get_enqueued_local_size(2));
}
