// standard: CL2.0
// extra: buffer 320
// fires: lower-phi-loads
TEST(, global uint *buffer) {
    START;
    local uint shared[40];
    uint own[2] = {WORD(0), WORD(1)}, item = get_local_id(0), which = WORD(2) % 3;
    shared[item] = WORD(3);
#ifdef REFERENCE
    PUT(which ? shared[item] : own[1]);
    if (which == 1) shared[item] = 7; else buffer[id] = 7;
    if (WORD(4) & 1) { own[0] += 3; PUT(shared[item] += which); } else { shared[item] ^= 5; PUT(buffer[id] += which); }
#else
    PUT(*(which ? (uint *)(shared + item) : (uint *)(own + 1)));
    *(which == 1 ? (uint *)(shared + item) : (uint *)(buffer + id)) = 7;
    // The stores keep the two sides apart, so that this stays a phi.
    uint *place;
    if (WORD(4) & 1) { own[0] += 3; place = shared + item; } else { shared[item] ^= 5; place = buffer + id; }
    PUT(*place += which);
#endif
    PUT(shared[item]); PUT(own[0]); PUT(buffer[id]);
}
