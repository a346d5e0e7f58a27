// Addresses by 64-bit instructions: signed and unsigned indices, shared offsets, fields, and sums that carry.
// target: pvc
// extra: buffer 4096, buffer 64
// emits: :q
TEST(, global uchar *bytes, global ulong *counts) {
    START;
    global const uint *middle = words + 512;
    int back = -(int)(WORD(0) % 500);
    uint on = WORD(1) % 500;
    PUT(middle[back]);
    PUT(middle[back + 3] + middle[on] + as_uint(reals[on]) + words[on + 9]);
    PUT(bytes[on] + (bytes + 2000)[back] + (bytes + five)[(long)back + 700]);
    PUT(((global const uint4 *)words)[on / 4].z + ((global const ushort *)middle)[back]);
    // The base is 2^32 bytes and more away, and the offset brings it back.
    ulong far = five * 0x90000000ul;
    PUT(*(global uint *)((ulong)words + 4 * far + 4 * (on - 5 * 0x90000000ul)));
    PUT(*(global uchar *)((ulong)bytes - far + (on + 5 * 0x90000000ul)));
    for (uint i = 0; i < id % 4; i++)
        PUT(middle[back + (int)i] ^ words[on * 2 + i]);
    atomic_add((global uint *)counts + on % 16, on);
}
