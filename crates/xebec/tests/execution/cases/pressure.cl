// More live values than there are registers, through a divergent loop.
#define EIGHT(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7)
#define EACH(DO) EIGHT(DO, 1) EIGHT(DO, 2) EIGHT(DO, 3) EIGHT(DO, 4) EIGHT(DO, 5)
#define DECLARE(n) uint2 v##n = (uint2)(WORD(n), words[n] + five); bool b##n = v##n.x & 4;
#define STIR(n) v##n.x += carry ^ v##n.y; carry = b##n ? rotate(carry, 5u) + v##n.x : carry;
#define SHOW(n) PUT(v##n.x - v##n.y + b##n);
TEST() {
    START;
    uint carry = id;
    EACH(DECLARE)
    for (uint turn = 0; turn < id % 4; turn++) {
        EACH(STIR)
        if (carry % 3 == 0) { EIGHT(STIR, 2) PUT(carry); }
    }
    EACH(SHOW)
}
