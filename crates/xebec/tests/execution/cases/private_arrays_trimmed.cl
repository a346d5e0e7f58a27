// Only one member of the struct is indexed. The arrays in the loop share bytes unless one carries something round it.
// options: -xebec-skip=select-elements
// fires: trim-private
TEST() {
    START;
    struct { ulong before; uchar tag; ushort ring[8]; uint after[3]; } state = {WIDE(0), 3};
    uint unread[50];
    uint carried[2] = {1, 2};
#pragma nounroll
    for (uint i = 0; i < five; i++) {
        unread[WORD(i) % 50] = i;
        state.ring[WORD(i) & 7] += state.tag++;
        state.after[1] ^= state.ring[i & 7];
        state.before += state.ring[7];
        uint outer[3] = {WORD(i), i, id};
#pragma nounroll
        for (uint j = 0; j < id % 3 + 1; j++) {
            state.after[0] += outer[j];
            uint inner[3] = {j, WORD(j), 9};
            state.after[2] += inner[WORD(i + j) % 3];
        }
        carried[0] = i;
        carried[WORD(i) & 1] += id;
        PUT(carried[WORD(i + 1) & 1]);
    }
    PUT_WIDE(state.before);
    PUT(state.tag + state.after[0]);
    PUT(state.after[1] + 3 * state.after[2]);
}
