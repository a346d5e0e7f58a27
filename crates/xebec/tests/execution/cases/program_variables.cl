// standard: CL2.0
#ifndef REFERENCE
global uint marks[80] = {7, 8, 9};
global uint untouched[80];
global uint *global third = marks + 2;
#endif
TEST() {
    START;
#ifdef REFERENCE
    PUT(id < 3 ? 7 + id : 0); PUT(0); PUT(id - get_local_id(0) + (get_local_id(0) + 1) % 40 + 100); PUT(2);
#else
    PUT(marks[id]); PUT(untouched[id]++);
    marks[id] = id + 100;
    barrier(CLK_GLOBAL_MEM_FENCE);
    PUT(marks[id - get_local_id(0) + (get_local_id(0) + 1) % 40]); PUT(third - marks);
#endif
}
