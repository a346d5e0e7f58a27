// At -O2, LLVM narrows switches and closes sums with integers of odd widths.
TEST() {
    START;
    uint x = WORD(0), count = WORD(1) % 50, sum = 0;
    switch (x & 0x101) { case 0: PUT(WORD(2)); break; case 1: PUT(x * 3); PUT(1); break; case 0x101: PUT(~x); }
    switch ((x >> 4) & 0x3ff) { case 0: PUT(9); break; case 0x3ff: PUT(x); PUT(2); break; case 7: slot++; }
    for (uint i = 0; i < count; i++)
        sum += i * i + x;
    PUT(sum);
}
