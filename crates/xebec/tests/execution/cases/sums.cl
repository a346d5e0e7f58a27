// Trees of sums in every shape, with constants of any size, differences, uniform terms, products and narrow terms.
// emits: add3 (16|M0)
// emits: add3 (1|M0)
// emits: mad (16|M0)
TEST() {
    START;
    uint a = WORD(0), b = WORD(1), c = WORD(2), d = WORD(3), e = WORD(4), f = WORD(5), x = get_local_id(0);
    uint u = words[five], v = words[five + 1], w = words[five + 2];
    PUT((a + b) + (c + d)); PUT((a - c) - (b - d)); PUT(((a + d) - (b + e)) - ((c - f) + (d ^ e)));
    PUT(((a + e) + (b + f)) + 0x9e3779b9); PUT(0x80000000 - (a + f)); PUT((0x12345678 - a) - (0x12345678 - e));
    PUT((7 - b) - (c + 0xfffffff0)); PUT((0 - d) + (0 - f)); PUT(e - (0x80000000 - b)); PUT((c + 0xffff) - (f + 0x8000));
    PUT((u + v) + (b + c)); PUT(((u - w) + d) + (e + v)); PUT((u + 0x70000000) - f); PUT((u + w) - (v + 0x10001));
    PUT((v - u) - (w - five)); PUT((w + 3) + (v ^ u));
    PUT((x + (a >> 16)) - ((b >> 16) + (c >> 16))); PUT((x - (d >> 16)) + ((e & 0xffff) + 0x7654321));
    PUT(((a >> 24) + b) - (c + (d & 0xff))); PUT((b - (c < d)) - ((e < f) - a));
    PUT((ushort)((ushort)(a - b) - (ushort)(c + 0x9000))); PUT((char)((char)(d + 200) - (char)(e - f)));
    PUT((a << 4) + 0xad90777d); PUT(b * 1000 + 3); PUT(c * x + 0x12345); PUT((d << 15) - 0x80000001); PUT((u << 3) + e + f);
}
