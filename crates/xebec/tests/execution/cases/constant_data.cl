typedef struct { uchar tag; ulong wide; float2 pair; short list[3]; } row;
constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
constant row rows[3] = {{1, 0x1122334455667788, (float2)(1.5f, -2), {-1, 2, -3}}, {0}, {9, 10, (float2)11, {12}}};
constant char text[] = "a xebec has three masts";
constant uint *constant starts[3] = {primes, primes + 3, &primes[6]};
constant uint3 triples[2] = {(uint3)(1, 2, 3), (uint3)(4, 5, 6)};
constant uint mostly_zero[300] = {[7] = 1};
TEST() {
    START;
    constant row *own = rows + id % 3;
    PUT(primes[id % 8]); PUT(primes[five]); PUT(primes[2]); PUT(text[id % sizeof text]); PUT("rigging"[id % 7]);
    PUT(own->tag); PUT_WIDE(own->wide); NEAR(own->pair.y); PUT(own->list[WORD(0) % 3]); PUT(starts[id % 3][id % 2]);
    PUT(*starts[1]); PUT(triples[id % 2].z); PUT(mostly_zero[id * 7 % 300]);
    row copy = rows[WORD(1) % 3];
    PUT(copy.list[0] + copy.tag);
}
