// Intel's shuffles and blocks. A result of 1 says that it is as the work-item spells it out.
// standard: CL2.0
// global: 128
// local: 64
#ifdef REFERENCE
#define SAME(x, y) PUT(1)
#else
#define SAME(x, y) PUT((x) == (y))
#if !defined(cl_intel_subgroups_char) && !defined(OCLOC)
#define DECLARE __attribute__((overloadable, convergent))
DECLARE uint intel_sub_group_shuffle(uint, uint); DECLARE float2 intel_sub_group_shuffle(float2, uint);
DECLARE short intel_sub_group_shuffle_xor(short, uint);
DECLARE ulong intel_sub_group_shuffle_up(ulong, ulong, uint); DECLARE uint intel_sub_group_shuffle_down(uint, uint, uint);
DECLARE uint2 intel_sub_group_block_read2(const global uint *); DECLARE void intel_sub_group_block_write2(global uint *, uint2);
DECLARE ushort4 intel_sub_group_block_read_us4(const global ushort *);
DECLARE uchar intel_sub_group_block_read_uc(const global uchar *);
#endif
#endif
TEST() {
    START;
#ifdef REFERENCE
    close[id] = close[items + id] = 3;
#else
    const uint lane = get_sub_group_local_id(), width = get_max_sub_group_size(), first = id - lane;
    const uint other = WORD(1) % width, x = words[id], y = words[id + 200];
    const uint2 pair = intel_sub_group_block_read2(words + first);
    intel_sub_group_block_write2((global uint *)close + 2 * first, as_uint2((float2)3));
#endif
    SAME(intel_sub_group_shuffle(x, other), words[first + other]);
    SAME(intel_sub_group_shuffle((float2)(1, reals[id]), other).y, reals[first + other]);
    SAME(intel_sub_group_shuffle_xor((short)x, other), (short)words[first + (lane ^ other)]);
    SAME(intel_sub_group_shuffle_up((ulong)y << 9, (ulong)x << 9, other),
         (ulong)words[id - other + (lane < other ? 200 + width : 0)] << 9);
    SAME(intel_sub_group_shuffle_down(x, y, other), words[id + other + (lane + other >= width ? 200 - width : 0)]);
    SAME(pair.x, x); SAME(pair.y, words[id + width]);
    SAME(intel_sub_group_block_read_us4((const global ushort *)words + first).w, ((const global ushort *)words)[id + 3 * width]);
    SAME(intel_sub_group_block_read_uc((const global uchar *)words + first), ((const global uchar *)words)[id]);
    // Only some lanes take part.
    if (id % 2) SAME(intel_sub_group_shuffle(x + five, other | 1), words[first + (other | 1)] + 5);
}
