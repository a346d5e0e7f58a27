// The hardware has no 64-bit integers, so all of these are made from halves.
#define OPERATORS(x, y) \
    PUT_WIDE(x + y); PUT_WIDE(x - y); PUT_WIDE(x * y); PUT_WIDE(x & y); PUT_WIDE(x ^ ~y); PUT_WIDE(-x); \
    PUT_WIDE(x << y); PUT_WIDE(x >> y); PUT_WIDE((long)x >> y); PUT(x == y); PUT(x != y); PUT(x < y); PUT(x >= y); \
    PUT((long)x < (long)y); PUT((long)x <= (long)y); PUT_WIDE(x > y ? x : y); PUT_WIDE(rotate(x, y))
TEST() {
    START;
    ulong x = WIDE(0), y = WIDE(1), shared = (ulong)words[five] << 29;
    OPERATORS(x, y); OPERATORS(x, shared); OPERATORS(shared, (ulong)five); OPERATORS(x, (x ^ (y & 3)));
    OPERATORS(x, 1ul); OPERATORS(x, 32ul); OPERATORS(x, 45ul); OPERATORS(x, 0xffffffff00000000ul);
    PUT_WIDE((ulong)WORD(0) * WORD(1)); PUT_WIDE((long)(int)WORD(0) * (int)WORD(1)); PUT_WIDE((long)(char)x + (ushort)y);
}
