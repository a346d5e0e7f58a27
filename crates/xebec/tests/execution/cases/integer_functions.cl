#define FUNCTIONS(T, PUT) { \
    T x = (T)WIDE(0), y = (T)WIDE(1), z = (T)WIDE(2); \
    PUT(abs(x)); PUT(abs_diff(x, y)); PUT(add_sat(x, y)); PUT(sub_sat(x, y)); PUT(hadd(x, y)); PUT(rhadd(x, y)); \
    PUT(clamp(x, min(y, z), max(y, z))); PUT(clz(x)); PUT(popcount(x)); PUT(mul_hi(x, y)); PUT(mad_hi(x, y, z)); \
    PUT(mad_sat(x, y, z)); PUT(rotate(x, y)); PUT(bitselect(x, y, z)); PUT(select(x, y, z)); }
TEST() {
    START;
    FUNCTIONS(char, PUT) FUNCTIONS(uchar, PUT) FUNCTIONS(short, PUT) FUNCTIONS(ushort, PUT)
    FUNCTIONS(int, PUT) FUNCTIONS(uint, PUT) FUNCTIONS(long, PUT_WIDE) FUNCTIONS(ulong, PUT_WIDE)
    uint x = WORD(0), y = WORD(1);
    PUT(mul24(x >> 8, y >> 8)); PUT(mad24((int)x >> 20, (int)y >> 14, 77));
    PUT(upsample((char)x, (uchar)y)); PUT(upsample((ushort)x, (ushort)y)); PUT_WIDE(upsample((int)x, y));
}
