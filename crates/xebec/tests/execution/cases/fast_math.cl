// Relaxed arithmetic may round otherwise, but not by much where nothing cancels.
// options: -cl-fast-relaxed-math
// ulps: 8192
TEST() {
    START;
    float x = fabs(REAL(0)) + 1.5f, y = fabs(REAL(1)) + 0.25f;
    NEAR(x * y + x); NEAR(x / y); NEAR(x / 3); NEAR(1 / sqrt(x)); NEAR((x + 1) + 2); NEAR(x * 0 + y); NEAR(x < y ? x : y);
    NEAR(exp(y)); NEAR(log(x)); NEAR(pow(x, y)); NEAR(pow(-x, 3.0f)); NEAR(sin(y / 4) + 2); NEAR(x * x - -y); PUT(x > y);
}
