// options: -cl-fp32-correctly-rounded-divide-sqrt
TEST() {
    START;
    for (uint turn = 0; turn < five; turn++) {
        NEAR(REAL(turn) / REAL(turn + 5)); NEAR(sqrt(REAL(turn))); NEAR(REAL(turn) / 3.0f);
        NEAR(as_float(WORD(turn)) / as_float(WORD(turn + 5))); NEAR(sqrt(as_float(WORD(turn))));
    }
}
