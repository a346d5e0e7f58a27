typedef struct { uint a; ushort b[3]; float c; } record;
__attribute__((noinline)) record make(uint x) { record made = {x, {1, x >> 4, 3}, x % 100}; return made; }
__attribute__((noinline)) uint spoil(record copy, uint index) { copy.b[index] += 9; return copy.b[0] + copy.b[1] * copy.b[2]; }
void swap(uint *x, uint *y) { uint t = *x; *x = *y; *y = t; }
uint search(global const uint *list, uint x) {
    for (uint i = 0; i < 20; i++)
        if (list[i] % 16 == x % 16) return i;
    return -1;
}
uint twice(global const uint *list, uint x) { return search(list, x) * 256 + search(list + 20, x >> 4); }
kernel void other(global uint *place, uint x) { *place += x + get_local_id(0); }
TEST() {
    START;
    uint x = WORD(0), y = WORD(1);
    record own = make(x);
    for (uint i = 0; i < 3; i++) PUT(spoil(own, (id + i) % 3));
    PUT(own.b[1]); NEAR(own.c);
    if (x < y) swap(&x, &y);
    swap(&x, id % 2 ? &y : &own.a);
    PUT(x); PUT(y); PUT(own.a); PUT(twice(words, x));
    if (y & 1) PUT(twice(words + id, five));
    other(exact + id, 5);
}
