// The functions that take a number apart, some through pointers into each address space.
// extra: buffer 320
TEST(, global float *whole) {
    START;
    local int exponents[40];
    float x = REAL(0) * 100, y = REAL(1), part;
    int exponent;
    NEAR(fmod(x, y)); NEAR(remainder(x, y)); NEAR(remquo(x, y, &exponent)); PUT(exponent % 8);
    NEAR(fract(x, &part)); NEAR(part); NEAR(modf(x, whole + id));
    NEAR(frexp(x, exponents + get_local_id(0))); PUT(exponents[get_local_id(0)]);
    NEAR(ldexp(x, (int)WORD(0) % 160)); PUT(ilogb(x)); NEAR(logb(x)); NEAR(nextafter(x, y));
    NEAR(maxmag(x, y * 100)); NEAR(minmag(x, y * 100));
    int2 both;
    NEAR(frexp((float2)(x, y), &both).y); PUT(both.x * 256 + both.y);
}
