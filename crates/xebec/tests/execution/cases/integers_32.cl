// Every operator on int and uint, with varying, uniform and constant operands.
#define OPERATORS(x, y) \
    PUT(x + y); PUT(x - y); PUT(x * y); PUT(x & y); PUT(x | y); PUT(x ^ y); PUT(~x & y); PUT(-x); \
    PUT(x << y); PUT(x >> y); PUT((int)x >> y); PUT(x == y); PUT(x < y); PUT(x >= y); \
    PUT((int)x < (int)y); PUT((int)x >= (int)y); PUT(x && y); PUT(!x || y > 7)
TEST() {
    START;
    uint x = WORD(0), y = WORD(1), shared = words[five];
    OPERATORS(x, y); OPERATORS(x, shared); OPERATORS(shared, y); OPERATORS(shared, five);
    OPERATORS(x, 3u); OPERATORS(x, 0x12345u); OPERATORS(0xfffffff0u, y);
    PUT(x * 0xffffu); PUT(x * 0x10000u); PUT(x * -3); PUT(x * y + shared); PUT(x + y + shared);
    PUT((x & y) | (~x & shared)); PUT((x & y) ^ (x & shared) ^ (y & shared)); PUT(x << 7 | x >> 25); PUT(x << 9 | y >> 23);
    PUT((x >> 8) & 0xff); PUT((int)(x << 8) >> 24); PUT((x & 0xffff) * (y & 0xffff)); PUT((short)x * (short)y);
}
