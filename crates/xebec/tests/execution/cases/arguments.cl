// Every kind of parameter, so that the payload outgrows the inline register.
// extra: value 1, value 8, value 2, value 4, value 16, value 48, local 40, buffer 64, value 3, local 640, value 64, buffer 16
typedef struct { char tag; ulong wide; ushort list[6]; uint4 vector; } settings;
typedef struct { uchar r, g, b; } colour;
TEST(, char small, long wide, ushort middle, uchar4 bytes, int3 three, settings given, local uchar *flags,
     constant uint *table, colour tint, local uint4 *shared, uint16 big, global uint *unused) {
    START;
    local ushort own[41];
    uint item = get_local_id(0), next = (item + 1) % 40;
    PUT(small); PUT_WIDE(wide); PUT(middle); PUT(bytes.y); PUT(bytes.w); PUT(three.z); PUT(big.s0 ^ big.sf); PUT(big[id % 16]);
    PUT(given.tag); PUT_WIDE(given.wide); PUT(given.list[id % 6]); PUT(given.vector.w); PUT(tint.g + tint.b);
    PUT(table[id % 16]); PUT(table[five]);
    flags[item] = id; shared[item] = given.vector + id; own[item] = id * 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(flags[next]); PUT(shared[next].w); PUT(own[next]); PUT((size_t)shared % 16);
}
