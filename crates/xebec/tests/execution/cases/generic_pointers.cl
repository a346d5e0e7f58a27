// standard: CL2.0
// extra: buffer 320
#ifndef REFERENCE
__attribute__((noinline)) uint bump(uint *place, uint by) { return *place += by; }
__attribute__((noinline)) uint space(uint *place) { return !!to_global(place) + 2 * !!to_local(place) + 4 * !!to_private(place); }
#endif
TEST(, global uint *buffer) {
    START;
    local uint shared[40];
    uint own[2] = {WORD(0), WORD(1)}, item = get_local_id(0), which = WORD(2) % 3;
    shared[item] = WORD(3);
#ifdef REFERENCE
    PUT(buffer[id] += 1); PUT(shared[item] += 2); PUT(own[0] += 3); PUT(1); PUT(2); PUT(4);
    PUT(which == 0 ? (buffer[id] += 9) : which == 1 ? (shared[item] += 9) : (own[id % 2] += 9));
    PUT(1 << which); PUT(which == 1); PUT(which == 1 ? shared[item] : 0); PUT(1);
#else
    PUT(bump(buffer + id, 1)); PUT(bump(shared + item, 2)); PUT(bump(own, 3));
    PUT(space(buffer)); PUT(space(shared)); PUT(space(own));
    uint *places[3] = {buffer + id, shared + item, own + id % 2}, *place = places[which];
    PUT(bump(place, 9));
    PUT(space(place)); PUT(place == (uint *)(shared + item)); PUT(to_local(place) ? *to_local(place) : 0); PUT(place != 0);
#endif
    PUT(shared[item]); PUT(own[0]); PUT(own[1]);
}
