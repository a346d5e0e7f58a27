// Where the machine has `double`: each operation on varying and on uniform values, many live at once, and through loops.
// target: pvc
// extra: value 8
// emits: mad (16|M16)
// emits: null<1>:df
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define PUT_DOUBLE(value) do { double x_ = (value); PUT_WIDE(x_ != x_ ? 1 : as_ulong(x_)); } while (0)
#define EACH(x, y, word)                                                                              \
    PUT_DOUBLE(x + y); PUT_DOUBLE(x - y); PUT_DOUBLE(x * -y); PUT_DOUBLE(fma(-x, fabs(y), 0.3));      \
    PUT_DOUBLE(fmin(x, y) + 0.0); PUT_DOUBLE(fmax(x, y) + 0.0); PUT_DOUBLE(-fabs(x + 1));             \
    PUT(x < y); PUT(x >= y ? 3 : 9); PUT(!(x > y)); PUT(islessgreater(x, y)); PUT(isunordered(x, y)); \
    PUT(x == y || x > 2 && y <= 1); PUT_DOUBLE((float)x); PUT_DOUBLE((int)word); PUT_DOUBLE(word);    \
    PUT(convert_int_sat(x * 1e9)); PUT(convert_uint_sat(x * 1e9));

__attribute__((noinline)) double twice(double x) { return x + x; }

TEST(, double given) {
    START;
    double x = REAL(0) * 0.1, y = REAL(1), any = as_double(WIDE(1)), other = as_double(WIDE(2)), same = reals[five];
    EACH(x, y, WORD(0));
    EACH(any, other, WORD(1));
    EACH(same, given, words[five]);
    EACH(same, x, WORD(2));
    PUT_DOUBLE(floor(x) * y / given);
    PUT(clamp((int)(x * 400), 0, 255) & 0xff);
    PUT((uchar)clamp((int)(x * 400), 0, 255));

    double sums[20], count = 0;
    #pragma unroll
    for (int k = 0; k < 20; k++)
        sums[k] = x * k;
    for (uint i = 0; i < id % 7; i++) {
        count = count * same + 1;
        #pragma unroll
        for (int k = 0; k < 20; k++)
            sums[k] = fma(sums[(k + 7) % 20], y, sums[k] - count);
        if (sums[3] > 40)
            break;
    }
    #pragma unroll
    for (int k = 0; k < 20; k++)
        PUT_DOUBLE(sums[k]);
    PUT_DOUBLE(count * twice(x * y) + x * y);
    {
        // Exact, so that fusing changes nothing.
        #pragma OPENCL FP_CONTRACT ON
        PUT_DOUBLE((double)REAL(2) * REAL(3) + count);
    }
}
