// The required width wins over any that is asked for.
// standard: CL2.0
#ifdef REFERENCE
#define get_max_sub_group_size() 16
#define get_num_sub_groups() 3
#define get_sub_group_id() (get_local_id(0) / 16)
#define get_sub_group_local_id() (get_local_id(0) % 16)
#define get_sub_group_size() (get_local_id(0) < 32 ? 16 : 8)
#else
__attribute__((intel_reqd_sub_group_size(16)))
#endif
TEST() {
    START;
    PUT(get_max_sub_group_size()); PUT(get_num_sub_groups()); PUT(get_sub_group_id()); PUT(get_sub_group_local_id());
    PUT(get_sub_group_size());
}
