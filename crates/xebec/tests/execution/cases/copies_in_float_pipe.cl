// Where integer work prevails, copies and selects are typed as floats. They must keep denormals and signalling NaNs.
// options: -cl-denorms-are-zero
// emits: :f 0x7F800001:f
#define MIX(x) (x = rotate(x, 5u) + (x ^ h), x = rotate(x, 11u) ^ (x + h))

TEST() {
    START;
    uint h = WORD(0), a = WORD(1) & 0x807fffff, b = WORD(2) & 0xffbfffff | 0x7f800001, c = WORD(3), m = WORD(4);
    for (uint turn = 0; turn < five + id % 3; turn++) {
        MIX(m); MIX(m); MIX(m); MIX(m); MIX(m); MIX(m); MIX(m);
        uint first = a;
        a = b, b = c, c = first;
        PUT(m & 1 ? a : b); PUT(m & 2 ? c : 0x7f800001); PUT(m & 4 ? b : 1);
    }
    PUT(a); PUT(b); PUT(c);
}
