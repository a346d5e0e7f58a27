// Local ids and the halves of a dword are read in place as words, in every position of sums and products.
TEST() {
    START;
    uint a = WORD(0), b = WORD(1), c = WORD(2), x = get_local_id(0), y = get_local_id(1);
    PUT(a + b + x); PUT(a - x + c); PUT(b + (a >> 16) + c); PUT((a >> 16) + (b >> 16) + (c >> 16));
    PUT(x + (c >> 16) + y); PUT((b >> 16) + x + 5); PUT(0 - a + b);
    PUT(a * x + b); PUT(b * (c >> 16) + a); PUT(c * (a & 0xffff) + x); PUT(x * (b >> 16) + five);
    PUT((int)a * ((int)b >> 16) + (int)c); PUT((short)a * (short)c + (int)b);
}
