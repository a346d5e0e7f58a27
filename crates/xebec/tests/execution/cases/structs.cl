// Layout, copies between address spaces, unions and packed fields.
// extra: buffer 5120, buffer 880
typedef struct { char tag; ulong wide; struct { short x, y; } points[3]; float3 direction; uchar last; } item;
typedef struct __attribute__((packed)) { char a; uint b; ushort c; uint d; } packed;
typedef union { uint words[2]; ulong wide; uchar bytes[8]; float real; } overlay;
TEST(, global item *list, global packed *tight) {
    START;
    local item shared[40];
    item own = list[id];
    PUT(sizeof(item)); PUT(own.tag); PUT_WIDE(own.wide); PUT(own.points[id % 3].y); PUT(as_uint(own.direction.z));
    own.points[1] = own.points[2];
    own.last++;
    shared[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    item next = shared[(get_local_id(0) + 1) % 40];
    list[id].points[0] = next.points[1];
    list[id].wide = next.wide + next.last;
    tight[id].b += tight[id].d;
    tight[id].c ^= tight[id].a;
    overlay mixed = {{WORD(0), WORD(1)}};
    mixed.bytes[5] = 0x42;
    PUT_WIDE(mixed.wide); PUT(mixed.bytes[2]);
    mixed.real = REAL(0);
    PUT(mixed.words[0]); PUT(mixed.words[1]);
}
