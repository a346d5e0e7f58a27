// Arithmetic, comparisons, conversions and loops in widths that are no power of two.
#if defined(REFERENCE) || defined(OCLOC)
#define UNSIGNED(bits) ulong
#define SIGNED(bits) long
#define U(bits, x) ((ulong)(x) << (64 - bits) >> (64 - bits))
#define S(bits, x) ((long)((ulong)(x) << (64 - bits)) >> (64 - bits))
#else
#define UNSIGNED(bits) unsigned _BitInt(bits)
#define SIGNED(bits) _BitInt(bits)
#define U(bits, x) ((UNSIGNED(bits))(x))
#define S(bits, x) ((SIGNED(bits))(x))
#endif
#define OPERATORS(bits) { \
    UNSIGNED(bits) x = U(bits, WIDE(0)), y = U(bits, WIDE(1)), one = 1, divisor = y >> 1 | one, sum = 0; \
    SIGNED(bits) u = S(bits, x), v = S(bits, divisor); \
    PUT_WIDE(U(bits, x + y)); PUT_WIDE(U(bits, x - y)); PUT_WIDE(S(bits, x * y)); PUT_WIDE(U(bits, ~x) >> 1); \
    PUT_WIDE(x / divisor); PUT_WIDE(u / v); PUT_WIDE(u % v); PUT_WIDE(u >> (int)(id % bits)); \
    PUT_WIDE(U(bits, x << (int)(id % bits))); PUT(U(bits, x + y) < y); PUT(u < v); NEAR(u); NEAR(U(bits, x + y)); \
    for (uint i = 0; i < id % 5; i++) sum = U(bits, sum * y + x); \
    PUT_WIDE(sum); }
TEST() {
    START;
    OPERATORS(3) OPERATORS(12) OPERATORS(24) OPERATORS(33) OPERATORS(63)
}
