#define MODES(PUT, name, x) PUT(name(x)); PUT(name##_rte(x)); PUT(name##_rtz(x)); PUT(name##_rtp(x)); PUT(name##_rtn(x))
#define SATURATED(x) \
    PUT(convert_char_sat(x)); PUT(convert_uchar_sat(x)); PUT(convert_short_sat(x)); PUT(convert_ushort_sat(x)); \
    PUT(convert_int_sat(x)); PUT(convert_uint_sat(x)); PUT_WIDE(convert_long_sat(x)); PUT_WIDE(convert_ulong_sat(x))
TEST() {
    START;
    uint x = WORD(0);
    ulong wide = WIDE(1) >> id % 64;
    float real = REAL(0);
    NEAR((char)x); NEAR((uchar)x); NEAR((short)x); NEAR((ushort)x); NEAR(x > five);
    MODES(NEAR, convert_float, x); MODES(NEAR, convert_float, (int)x);
    MODES(NEAR, convert_float, wide); MODES(NEAR, convert_float, (long)-wide);
    PUT((char)(real * 15)); PUT((uchar)fabs(real * 30)); PUT((short)(real * 4000)); PUT((uint)fabs(real * 5e8f));
    PUT_WIDE((long)(real * 1e18f)); PUT_WIDE((ulong)fabs(real * 2e18f)); PUT_WIDE((long)real);
    MODES(PUT, convert_int, real); MODES(PUT, convert_int, id * 0.5f - 9); MODES(PUT, convert_uchar_sat, real * 50);
    MODES(PUT_WIDE, convert_long, real * 1000);
    SATURATED(x >> id % 32); SATURATED((int)x >> id % 32); SATURATED(wide); SATURATED((long)-wide); SATURATED((short)x);
    SATURATED(ldexp(real, (int)id - 4));
    PUT(as_uint(convert_char4_sat(convert_int4(vload4(id, reals) * 30))));
}
