// Products whose operands are not where the engine wants them. A work-group has two sub-groups, and `n` is 3.

#if LANES == 8
#define LEFT int8
#define READ_LEFT(p) as_int8(intel_sub_group_block_read8(p))
#else
#define LEFT short8
#define READ_LEFT(p) as_short8(intel_sub_group_block_read_us8((const global ushort *)(p)))
#endif
#define JOIN(x, y) x##y
#define CONVERT(type, x) JOIN(convert_, type)(x)
#define NARROW(x) CONVERT(LEFT, x)

#ifdef BY_SHUFFLES
// The same product without the engine.
__attribute__((noinline)) int8 MAD(LEFT left, int8 right, int8 sums) {
    const int share = 32 / LANES;
    _Pragma("nounroll") for (int at = 0; at < 8 * 32; at++) {
        int row = at / 32, k = at % 32;
        char x = intel_sub_group_shuffle((int)left[row], k / share) >> 8 * (k % share), y = right[k / 4] >> 8 * (k % 4);
        sums[row] = (uint)sums[row] + x * y;
    }
    return sums;
}
#else
#define MAD intel_sub_group_i8_i8_matrix_mad_k32
#endif

#define KERNEL(name) \
    __attribute__((intel_reqd_sub_group_size(LANES))) kernel void name(global int8 *in, global int8 *out, int n)
#define I get_local_id(0)
#define IN(k) in[32 * (k) + I]
#define OUT(k) out[32 * (k) + I]

// One value in several places, sums that live on, uniforms and constants.
KERNEL(shared) {
    int8 x = IN(0), y = IN(1);
    int8 first = MAD(NARROW(x), x, x);
    OUT(0) = MAD(NARROW(y.s76543210), x.s00112233, first) + first;
    OUT(1) = MAD((LEFT)(n), in[n], (int8)(1, 2, 3, 4, n, n, 0, 0));
    OUT(2) = MAD(NARROW(first), y, 0) + x;
    OUT(3) = MAD((LEFT)(0x102), (int8)(0x01020304), y.s10325476) + y.s3;
}

// Tiles that change places, and lanes that part between two products.
KERNEL(swapped) {
    int8 x = IN(0), y = IN(1);
    for (int k = 0; k < n; k++) {
        int8 z = MAD(NARROW(IN(k + 2)), y, x);
        if (z.s0 & 1)
            OUT(k + 2) = z++;
        x = y;
        y = k & 1 ? MAD(NARROW(z), x, z) : z;
    }
    OUT(0) = x;
    OUT(1) = y;
}

// More tiles than 128 registers hold.
KERNEL(crowded) {
    int8 sums[17];
    _Pragma("unroll") for (int t = 0; t < 17; t++) sums[t] = t;
    for (int k = 0; k < n; k++) {
        LEFT left = NARROW(IN(k));
        _Pragma("unroll") for (int t = 0; t < 17; t++) sums[t] = MAD(left, IN(k + t), sums[t]);
    }
    _Pragma("unroll") for (int t = 0; t < 17; t++) OUT(t) = sums[t];
}

// Blocks at an address that is not known to be uniform, read ahead, and read again after a store.
KERNEL(blocks) {
    global uint *from = (global uint *)in + I / LANES * 1024, *to = (global uint *)out + I / LANES * 1024;
    LEFT next = READ_LEFT(from);
    int8 sums = 0;
    for (int k = 1; k <= n; k++) {
        LEFT left = next;
        next = READ_LEFT(from + 64 * k);
        sums = MAD(left, as_int8(intel_sub_group_block_read8(from + 128 * k)), sums);
    }
    intel_sub_group_block_write8(to, as_uint8(sums));
    LEFT left = READ_LEFT(to);
    intel_sub_group_block_write(to, intel_sub_group_block_read(from));
    sums = MAD(left, as_int8(intel_sub_group_block_read8(to)), sums) + left.s5;
    intel_sub_group_block_write8(to + 128, as_uint8(sums));
    intel_sub_group_block_write2(to + 256, (uint2)(n, I));
}

__attribute__((noinline)) int8 step_down(global int8 *in, int8 sums, int k) {
#ifdef STACK
    if (k > 0)
        sums = step_down(in, sums, k - 1);
    return MAD(NARROW(IN(k)), IN(k + 1), sums);
#else
    for (int j = 0; j <= k; j++)
        sums = MAD(NARROW(IN(j)), IN(j + 1), sums);
    return sums;
#endif
}

// Products on both sides of a call.
KERNEL(called) {
    int8 x = MAD(NARROW(IN(0)), IN(1), IN(2));
    OUT(0) = MAD(NARROW(x), step_down(in, x, n), step_down(in, IN(3), 1));
}

__attribute__((noinline)) uint2 read_apart(global uint *from) {
    return intel_sub_group_block_read2(from);
}

// Blocks that meet no product, in a module that has some.
KERNEL(bystander) {
    global uint *from = (global uint *)in + get_sub_group_id() * 64, *to = (global uint *)out + get_sub_group_id() * 64;
    intel_sub_group_block_write2(to, read_apart(from) + intel_sub_group_block_read_us((global ushort *)from));
}
