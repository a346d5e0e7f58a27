// Addresses and conditions that are computed early and needed again after a divergent loop.
// fires: rematerialize
#define EIGHT(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7)
#define EACH(DO) EIGHT(DO, 1) EIGHT(DO, 2) EIGHT(DO, 3)
#define CELL(n) exact[(n + 100) * items + id]
#define BEFORE(n) bool b##n = (key ^ n * 0x3234567u) > 0x70000000u; CELL(n) = b##n ? key : n;
#define AFTER(n) CELL(n) += b##n ? carry : five;
TEST() {
    START;
    uint key = WORD(0), carry = id;
    EACH(BEFORE)
    for (uint turn = 0; turn < id % 4 + 8 * five; turn++) {
        carry = rotate(carry, 5u) * words[carry % INPUTS] + key;
        carry ^= words[(carry >> 7) % INPUTS] * five;
        exact[id] = carry;
    }
    EACH(AFTER)
}
