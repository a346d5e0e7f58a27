// global: 12,6,4
// local: 6,3,2
// offset: 100,7,3
#define ASK(axis) \
    PUT(get_global_id(axis)); PUT(get_local_id(axis)); PUT(get_group_id(axis)); PUT(get_global_size(axis)); \
    PUT(get_local_size(axis)); PUT(get_num_groups(axis)); PUT(get_global_offset(axis))
TEST() {
    START;
    ASK(0); ASK(1); ASK(2); ASK(five - 4); ASK(id % 3); PUT(get_work_dim());
#ifdef REFERENCE
    PUT(0); PUT(1);
#else
    PUT(get_local_id(five)); PUT(get_num_groups(five));
#endif
}
