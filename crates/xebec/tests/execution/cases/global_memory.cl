// Each size and alignment of access, with varying and uniform addresses, and accesses that may alias.
// extra: buffer 10240
TEST(, global uchar *bytes) {
    START;
    global uchar *own = bytes + id * 128;
    global const uchar *shared = (global const uchar *)words;
    PUT(own[1]); PUT(((global char *)own)[2]); PUT(((global short *)own)[3]); PUT_WIDE(((global ulong *)own)[1]);
    PUT(((global uint8 *)own)[1].s6); PUT(((global uchar16 *)own)[1].sb); PUT(as_uint(vload4(0, own + 3)));
    PUT(vload3(1, (global ushort *)own).z); PUT(shared[five]); PUT(((global short *)shared)[five]);
    PUT(((global uint4 *)shared)[five].z); PUT((words + 500)[-(int)id]); PUT((words + 500)[(long)id - 300]);
    own[5] = id; ((global ushort *)own)[4] = five; ((global ulong2 *)own)[1] = (ulong2)(WIDE(0), 7);
    vstore3((uchar3)(1, id, 3), 11, own); vstore8(vload8(id, words), 0, (global uint *)(own + 44));
    vstore2((ushort2)(id, 9), 0, (global ushort *)(own + 78));
    global uint *list = (global uint *)(own + 96);
    list[0] = 1; list[WORD(0) % 2] = 2; PUT(list[0]);
    uint before = list[2];
    own[104 + id % 8] = 0x77;
    PUT(list[2] - before);
    volatile global uint *watched = list + 5;
    *watched = 3; *watched += *watched;
    if (id == 17) bytes[127] = five;
}
