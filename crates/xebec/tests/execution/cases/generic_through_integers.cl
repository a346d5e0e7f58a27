// standard: CL2.0
// extra: buffer 320
// fires: fix-address-space-casts
TEST(, global uint *buffer) {
    START;
    local uint shared[40];
    uint own[2] = {WORD(0), WORD(1)}, item = get_local_id(0);
    shared[item] = WORD(2);
#ifdef REFERENCE
    PUT(buffer[id] += 1); PUT(shared[item] += 2); PUT(own[id % 2] += 3); PUT(1);
#else
    ulong global_bits = (ulong)buffer, local_bits = (ulong)shared, private_bits = (ulong)(private uint *)own;
    PUT(((uint *)global_bits)[id] += 1); PUT(((uint *)local_bits)[item] += 2); PUT(((uint *)private_bits)[id % 2] += 3);
    PUT(to_local((uint *)local_bits) == shared);
#endif
    PUT(shared[item]); PUT(own[0]); PUT(own[1]);
}
