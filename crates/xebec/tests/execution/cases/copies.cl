// Block copies and fills, of known and of unknown length, too long to write out.
// extra: buffer 32000
typedef struct { uint words[45]; } block;
typedef struct { uchar bytes[37]; } odd;
TEST(, global uchar *bytes) {
    START;
    local odd shared[40];
    global uchar *own = bytes + id * 400;
    block copy = *(global block *)own, blank = {{0}};
    blank.words[id % 45] = copy.words[WORD(0) % 45];
    *(global block *)(own + 180) = id % 2 ? copy : blank;
    shared[get_local_id(0)] = *(global odd *)(own + 3);
    barrier(CLK_LOCAL_MEM_FENCE);
    *(global odd *)(own + 361) = shared[39 - get_local_id(0)];
    for (uint i = 0; i < id % 23; i++) own[i] = 0x5a;
    for (uint i = 0; i < five * 3; i++) own[40 + i] = ((global const uchar *)words)[id + i];
    PUT(blank.words[five]); PUT(own[200]);
}
