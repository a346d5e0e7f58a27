// 2D blocks, partly outside the matrix. PoCL gets each lane's elements by the extension's rules.
// target: pvc
// global: 64
// local: 32
// extra: buffer 4096
// emits: 0x02800283
#define WIDTH 112
#define HEIGHT 30
#define PITCH 128

#ifdef REFERENCE
#define SIZE_16
uint at(global uchar *matrix, int bytes, int x, int y) {
    uint bits = 0;
    for (int byte = bytes - 1; byte >= 0 && x >= 0 && x * bytes < WIDTH && y >= 0 && y < HEIGHT; byte--)
        bits = bits << 8 | matrix[y * PITCH + x * bytes + byte];
    return bits;
}
// `UNIT` is the lane's unit `i`, made of `AT(column, row)`.
#define READ(NAME, T, COUNT, BYTES, UNIT) { const int bytes = BYTES; for (int i = 0; i < COUNT; i++) PUT(UNIT); }
#define AT(column, row) at((global uchar *)words, bytes, x + (column), y + (row))
#define WRITE(NAME, T, COUNT, TOP)                                               \
    for (int i = 0, column = x * 4 / UNIT_BYTES(T) + lane; i < COUNT; i++)       \
        if (column >= 0 && column * UNIT_BYTES(T) < WIDTH && TOP + i < HEIGHT)   \
            ((global T *)(out + (TOP + i) * PITCH))[column] = WORD(i);
#define UNIT_BYTES(T) (int)sizeof(T)
#define FETCH(NAME)
#else
#define SIZE_16 __attribute__((intel_reqd_sub_group_size(16)))
#define DECLARE(NAME, ...) \
    void __attribute__((overloadable, convergent)) intel_sub_group_2d_block_##NAME(global void *, int, int, int, int2 __VA_ARGS__)
#define READ(NAME, T, COUNT, BYTES, UNIT) {                                                                \
    DECLARE(read_##NAME, , private T *);                                                                   \
    T units[COUNT];                                                                                        \
    intel_sub_group_2d_block_read_##NAME((global void *)words, WIDTH, HEIGHT, PITCH, (int2)(x, y), units); \
    _Pragma("unroll") for (int i = 0; i < COUNT; i++) PUT(units[i]); }
#define WRITE(NAME, T, COUNT, TOP) {                                                                      \
    DECLARE(write_##NAME, , private T *);                                                                 \
    T units[COUNT];                                                                                       \
    for (int i = 0; i < COUNT; i++) units[i] = WORD(i);                                                   \
    intel_sub_group_2d_block_write_##NAME(out, WIDTH, HEIGHT, PITCH, (int2)(x * per_dword, TOP), units); }
#define FETCH(NAME) { \
    DECLARE(prefetch_##NAME); \
    intel_sub_group_2d_block_prefetch_##NAME((global void *)words, WIDTH, HEIGHT, PITCH, (int2)(x, y)); }
#endif

SIZE_16 TEST(, global uchar *out) {
    START;
    const int lane = id % 16, team = id / 16, x = team * 8 - 4, y = team * five - 2;
    FETCH(16b_32r16x2c);
    READ(8b_2r32x2c, ushort, 4, 1, AT(i / 2 * 32 + 2 * lane, i % 2) | AT(i / 2 * 32 + 2 * lane + 1, i % 2) << 8);
    READ(8b_8r16x4c, uchar, 32, 1, AT(i / 8 * 16 + lane, i % 8));
    READ(16b_1r16x2c, ushort, 2, 2, AT(i * 16 + lane, 0));
    READ(16b_32r16x1c, ushort, 32, 2, AT(lane, i));
    READ(32b_1r8x1c, uint, 1, 4, lane < 8 ? AT(lane, 0) : 0);
    READ(32b_4r8x2c, uint, 4, 4, AT(i / 2 * 8 + lane % 8, i % 2 * 2 + lane / 8));
    READ(transform_8b_32r16x1c, uint, 8, 1,
         AT(lane, 4 * i) | AT(lane, 4 * i + 1) << 8 | AT(lane, 4 * i + 2) << 16 | AT(lane, 4 * i + 3) << 24);
    READ(transform_16b_16r16x2c, uint, 16, 2, AT(i / 8 * 16 + lane, i % 8 * 2) | AT(i / 8 * 16 + lane, i % 8 * 2 + 1) << 16);
    READ(transpose_32b_16r8x1c, uint, 8, 4, AT(i, lane));
    READ(transpose_32b_32r8x1c, uint, 16, 4, AT(i / 2, 2 * lane + i % 2));

    // Each sub-group has rows of its own, and the last one's run out.
    int per_dword = 4;
    WRITE(8b_2r16x1c, uchar, 2, team * 8);
    WRITE(8b_1r32x1c, ushort, 1, team * 8 + 2);
    per_dword = 2;
    WRITE(16b_1r16x1c, ushort, 1, team * 8 + 3);
    per_dword = 1;
    WRITE(32b_4r16x1c, uint, 4, team * 8 + 4);
}
