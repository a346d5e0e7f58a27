// fires: pack-bytes
// emits: .3<4>:ub
// emits: .1<4>:b
// emits: .1<2>:uw
// emits: rol (16|M0)
#define WORD_OF(a, b, c, d) ((a) & 255 | ((b) & 255) << 8 | ((c) & 255) << 16 | (uint)(d) << 24)
#define SIGN_AND_LOW(x) ((x) & 127 | (uint)(x) >> 24 & 128)
#define PACKS(v, f) \
    PUT(WORD_OF(v.x, v.y, v.z, v.w)); PUT(WORD_OF(v.y >> 8, v.x >> 24, v.w >> 16, v.w >> 8)); \
    PUT(as_uint(as_uchar4(v.x * 3).wzyx)); PUT(as_uint(as_uchar4(v.y * 5).xxzy)); \
    PUT(as_uint(convert_uchar4_sat(v >> 22))); PUT(as_uint(convert_char4_sat(v >> 23))); \
    PUT(as_uint(convert_char4_sat(as_uint4(v) >> 24))); PUT(as_uint(convert_uchar4_sat(convert_short4(v) >> (short)6))); \
    PUT(as_uint(convert_short2_sat(v.xy >> 15))); PUT(as_uint(convert_ushort2_sat(v.zw >> 14))); \
    PUT(as_uint(convert_uchar4_sat(f * 50))); PUT(as_uint(convert_short2_sat(f.xy * 6000))); \
    PUT(v.z & 0xffff | v.x << 16); PUT(WORD_OF(SIGN_AND_LOW(v.x), SIGN_AND_LOW(clamp(v.y, -128, 127)), v.z, v.x >> 3))
TEST() {
    START;
    int4 varying = as_int4(vload4(id, words)), uniform = as_int4(vload4(five, words));
    float4 varying_reals = vload4(id, reals), uniform_reals = vload4(five, reals);
    int4 mixed = (int4)(uniform.x, varying.y, uniform.z, varying.w);
    PACKS(varying, varying_reals); PACKS(uniform, uniform_reals); PACKS(mixed, varying_reals.wzyx);
    uint turning = varying.x, shared = uniform.x;
    for (uint i = 0; i < five + id % 3; i++) {
        turning = WORD_OF(turning >> 16, turning >> 24, turning + i, turning >> 8);
        shared = WORD_OF(shared >> 24, shared, shared >> 8, shared + i);
    }
    PUT(turning); PUT(shared);
}
