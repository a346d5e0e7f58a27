// All lanes store the same, so the thread keeps one copy of the frame, which is too large to have for each lane.
// emits: r[a0.0]<0;1,0>:ud
// emits: r[a0.0]<1,0>:ub
TEST() {
    START;
    union { uint dwords[100]; ushort words[200]; uchar bytes[400]; } table;
#pragma nounroll
    for (uint i = 0; i < 20 * five; i++) table.dwords[i] = words[i + get_group_id(0)];
    if (five > 4) table.bytes[five * 9] = 200;
    else table.bytes[3] = 100;
    if (id % 3 == 0) return;
    // Only some lanes get here, but they are all that read.
    table.words[five * 31] = five;
    table.bytes[398] = 1;
    PUT(table.dwords[five * 2 + 1]);
    PUT(table.dwords[77]);
    PUT(table.dwords[99]);
    PUT(table.words[five * 31]);
    PUT(table.bytes[WORD(0) % 400]);
    PUT(table.words[WORD(1) % 200]);
    uint last = 0;
#pragma nounroll
    for (uint i = 0; i < 100; i++) {
        last = table.dwords[i];
        if (last % 8 == id % 8) break;
    }
    PUT(last);
}
