// OpenCL allows these up to 16 ulps, and PoCL's own result has an error too.
// ulps: 20
TEST() {
    START;
    float x = REAL(0), y = REAL(1);
    NEAR(pow(x, y)); NEAR(pow(x, 2.0f)); NEAR(pow(x, floor(y))); NEAR(powr(fabs(x), y)); NEAR(pown(x, (int)y));
    NEAR(rootn(fabs(x), 3)); NEAR(tan(x)); NEAR(tanh(x)); NEAR(atan(x)); NEAR(atan2(x, y)); NEAR(atanh(x / 8));
    NEAR(erf(x)); NEAR(erfc(x)); NEAR(tgamma(x));
    float4 v = vload4(id, reals), w = vload4(id + 1, reals);
    NEAR(length(v)); NEAR(distance(v.xyz, w.xyz)); NEAR(normalize(v).y); NEAR(dot(fabs(v), fabs(w)));
    NEAR(mix(fabs(x), 20 + y, 0.25f)); NEAR(smoothstep(-16.0f, 16.0f, x)); NEAR(cross(floor(v), floor(w)).z);
}
