#define ALL(v) PUT(v.x); PUT(v.y); PUT(v.z); PUT(v.w)
TEST() {
    START;
    uint4 a = vload4(id, words), b = vload4(id + 100, words);
    uint16 big = vload16(id % 60, words);
    uint3 three = vload3(id, words) * a.wzy + 1;
    ALL((a + b.wzyx)); ALL((a < b)); ALL((as_int4(a) < 0 ? a : b)); ALL(select(a, b, a)); ALL((big.even.hi ^ big.s37bf));
    ALL(shuffle(big, b)); ALL(shuffle2(a, b, big.lo.lo)); ALL((uint4)(three, 7)); ALL((a * (uint4)(1, 2, 3, 4)));
    PUT(any(as_int4(a))); PUT(all(as_int4(a).xy)); PUT(big[WORD(0) % 16]); PUT(big[five]); PUT(a[id % 4]);
    a[WORD(1) % 4] = 99;
    b.zx = a.xy;
    ALL(a); ALL(b); PUT_WIDE(as_ulong2(a).y); PUT(as_uchar16(a).sd); PUT(as_uint(as_ushort8(b).s52));
    ALL(as_uint4(convert_long2(as_char4(a.x).yw))); ALL(isless(vload4(id, reals), (float4)0));
    float8 real = fmax(vload8(id, reals), 1.0f) * 2;
    for (uint i = 0; i < id % 3; i++)
        real = real.s12345670;
    NEAR(real.s0); NEAR(real.s7);
}
