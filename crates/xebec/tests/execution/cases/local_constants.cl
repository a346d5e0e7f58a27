// Local memory with constant fields among varying ones, and patterns that are nearly constant.
// global: 128
// local: 64
// fires: propagate-local-constants, place-local-memory, layout-blocks
typedef struct { float weight; uint value; short tag; uchar low, high; } Record;

TEST() {
    START;
    local Record records[64];
    local float4 points[64];
    local float zeros[64];
    local uint spoiled[64], counted[64], filled[200];
    local ulong wide[64];
    uint item = get_local_id(0), other = WORD(0) % 64;
    records[item].weight = 0.5f;
    records[item].value = WORD(1);
    records[item].tag = -3;
    records[item].low = 7;
    records[item].high = item;
    points[item] = (float4)(REAL(0), 2.0f, REAL(1), 1.0f);
    zeros[item] = 0.0f;
    spoiled[item] = 0x01020304;
    counted[item] = 1;
    wide[item] = 0x1122334455667788;
    for (uint i = item; i < 200; i += get_local_size(0)) filled[i] = 42;
    if (WORD(2) & 1) zeros[item] = -0.0f;
    if (WORD(3) & 1) ((local uchar *)spoiled)[4 * item + 3] = 9;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counted[other]);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(as_uint(records[other].weight)); PUT(records[other].value); PUT(records[other].tag);
    PUT(records[other].low); PUT(records[other].high);
    float4 point = points[other];
    PUT(as_uint(point.x)); PUT(as_uint(point.y)); PUT(as_uint(point.w));
    PUT(as_uint(zeros[other])); PUT(spoiled[other]); PUT(counted[item]); PUT_WIDE(wide[other]);
    // A loop with an exit in its middle, whose blocks must be gathered.
    uint sum = 0;
    for (uint i = 0; i < other; i++) {
        if (WORD(i) % 7 == 0) {
            close[id] = sum;
            break;
        }
        sum += filled[i * 3];
    }
    PUT(sum);
}
