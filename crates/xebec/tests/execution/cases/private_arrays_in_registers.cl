// Dwords, words and bytes of one frame in registers, at constant, uniform and varying indices.
// options: -xebec-skip=select-elements
// emits: r[a0.0,64]
// emits: r[a0.15]
TEST() {
    START;
    union { uint dwords[7]; ushort words[14]; uchar bytes[28]; } mixed;
#pragma nounroll
    for (uint i = 0; i < five + 2; i++) mixed.dwords[i] = WORD(i);
    mixed.dwords[3] = 77;
    mixed.bytes[five] = WORD(7);
    mixed.bytes[five + 18] = 0xfe;
    mixed.words[five * 2 + 1] = WORD(8);
    mixed.bytes[2] = WORD(9);
    mixed.words[13] = 0x8001;
    // The lanes that are off have indices out of range, or those of lanes that are on.
    const uint index = WORD(10) % 64;
    if (index < 7) mixed.dwords[index] = id;
    if (index < 28) mixed.bytes[index] = five;
    else if (index < 42) mixed.words[index - 28] = WORD(11);
    if (index < 28) PUT(mixed.bytes[27 - index]);
    slot = 1;
    PUT(mixed.dwords[index % 7]);
    PUT((short)mixed.words[index % 14]);
    PUT((char)mixed.bytes[five + 18]);
    PUT(mixed.words[five]);
    PUT(mixed.bytes[7]);
    // Lanes leave at different times, with a uniform index.
#pragma nounroll
    for (uint i = 0; i < id % 7; i++) mixed.dwords[i + 1] += mixed.dwords[i];
    for (uint i = 0; i < 7; i++) PUT(mixed.dwords[i]);
}
