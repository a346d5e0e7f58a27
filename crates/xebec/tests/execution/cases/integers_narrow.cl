// Arithmetic that is done in 8 and 16 bits: vectors are not promoted to int.
#define OPERATORS(T, U, first, second) { \
    T a = as_##T((U)(first)), b = as_##T((U)(second)), d = select(b, (T)3, (b == (T)0) | (b == (T)-1)); \
    PUT(as_##U(a + b)); PUT(as_##U(a - b)); PUT(as_##U(a * b)); PUT(as_##U(a / d)); PUT(as_##U(a % d)); \
    PUT(as_##U(a << b)); PUT(as_##U(a >> b)); PUT(as_##U(a >> (T)3)); PUT(as_##U(a < b)); PUT(as_##U(a == b)); \
    PUT(as_##U(~a ^ b)); PUT(as_##U(min(a, b))); PUT(as_##U(max(a, (T)9))); PUT(as_##U(abs(a))); PUT(a.y); \
    PUT(as_##U(a / (T)7)); PUT(as_##U(a > (T)100 ? a : b)); }
TEST() {
    START;
    uint x = WORD(0), y = WORD(1);
    OPERATORS(char4, uint, x, y) OPERATORS(uchar4, uint, x, y) OPERATORS(short2, uint, x, y) OPERATORS(ushort2, uint, x, y)
    OPERATORS(char4, uint, words[five], words[7]) OPERATORS(ushort2, uint, words[five], y)
}
