// extra: buffer 5120
TEST(, global half *halves) {
    START;
    global half *own = halves + id * 32;
    float x = ldexp(REAL(0), (int)id / 2 - 26);
    NEAR(vload_half(1, own)); NEAR(vload_half4(1, own).z); NEAR(vload_half3(1, own).z); NEAR(vloada_half3(1, own).z);
    vstore_half(x, 0, own); vstore_half_rtz(x, 1, own); vstore_half_rtp(x, 2, own); vstore_half_rtn(x, 3, own);
    vstore_half4(vload4(id, reals), 1, own); vstore_half3_rtz(vload3(id, reals), 3, own);
    vstore_half8(vload8(id, reals), 2, own);
    NEAR(vload_half(0, own));
}
