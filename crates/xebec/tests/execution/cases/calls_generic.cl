// Pointers to every space that pass through calls as generic ones.
// standard: CL2.0
#ifdef REFERENCE
#define add(place, x) (*(place) += (x))
#define add_to_own(x) ((x) * 2 + 7)
#define space(place, answer) (answer)
#else
#define CALLED __attribute__((noinline))
CALLED uint add(uint *place, uint x) { return *place += x; }
CALLED uint *same(uint *place) { return place; }
CALLED uint add_to_own(uint x) {
    uint own[3] = {x, x, x};
    add(same(own + x % 3), x + 7);
    return own[x % 3];
}
CALLED uint space_of(uint *place) { return (to_private(place) != 0) + 2 * (to_local(place) != 0) + 4 * (to_global(place) != 0); }
#define space(place, answer) space_of(place)
#endif

TEST() {
    START;
    local uint shared[40];
    uint own[2] = {WORD(0), WORD(1)};
    local uint *mine = shared + get_local_id(0);
    global uint *far = exact + id;
    *mine = WORD(2);
    PUT(WORD(3));
    PUT(add(own + id % 2, five)); PUT(add(mine, id)); PUT(add(far, 9)); PUT(add_to_own(WORD(4)));
#ifdef REFERENCE
    PUT(id % 3 == 0 ? add(own, 3) : id % 3 == 1 ? add(mine, 3) : add(far, 3));
#else
    uint *any = id % 3 == 0 ? (uint *)own : id % 3 == 1 ? (uint *)mine : (uint *)far;
    PUT(add(same(any), 3));
#endif
    PUT(space(any, 1 << id % 3)); PUT(own[0]); PUT(own[1]); PUT(*mine);
}
