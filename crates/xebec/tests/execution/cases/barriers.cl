// A scan and a transposition, across several threads.
// global: 256
// local: 128
// extra: buffer 1024
TEST(, global uint *exchange) {
    START;
    local uint sums[128], total;
    local uchar bytes[8][17];
    local ulong wide[128];
    uint item = get_local_id(0);
    sums[item] = WORD(0);
    for (uint step = 1; step < get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint earlier = item >= step ? sums[item - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[item] += earlier;
    }
    if (item == 127) total = sums[item];
    bytes[item / 16][item % 16] = WORD(1);
    wide[item] = WIDE(1);
    exchange[id] = sums[item];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    PUT(sums[item]); PUT(total); PUT(bytes[item % 8][item / 8]); PUT_WIDE(wide[127 - item]); PUT(exchange[id ^ 127]);
    if (get_group_id(0) == 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item == 3) total = five;
        mem_fence(CLK_LOCAL_MEM_FENCE);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    PUT(total);
}
