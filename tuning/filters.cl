// Everyday image processing, for `scripts/tune`. The tests' kernels are odd by design, and have little of it.

constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define FILTER(name, ...) \
    kernel void name(read_only image2d_t from, write_only image2d_t to, int width, int height, __VA_ARGS__)
#define PIXEL                                             \
    const int2 at = {get_global_id(0), get_global_id(1)}; \
    if (at.x >= width || at.y >= height) return;          \
    float4 pixel = read_imagef(from, nearest, at)

float brightness(float4 pixel) { return 0.3f * pixel.x + 0.6f * pixel.y + 0.1f * pixel.z; }

float4 transform(float4 pixel, constant float *matrix) {
    float given[3] = {pixel.x, pixel.y, pixel.z}, sums[3] = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) sums[row] += matrix[3 * row + column] * given[column];
    return (float4)(sums[0], sums[1], sums[2], pixel.w);
}

float bend(float value, float power) { return value < 0.02f ? value * 4.5f : pow(value, power) * 1.1f - 0.1f; }

FILTER(expose, float black, float gain) {
    PIXEL;
    pixel.xyz = (pixel.xyz - black) / gain;
    write_imagef(to, at, pixel);
}

FILTER(convert, constant float *matrix, float power) {
    PIXEL;
    pixel = transform(pixel, matrix);
    write_imagef(to, at, (float4)(bend(pixel.x, power), bend(pixel.y, power), bend(pixel.z, power), pixel.w));
}

FILTER(turn_hue, float angle, float strength) {
    PIXEL;
    float hue = atan2(pixel.z, pixel.y) + angle, chroma = hypot(pixel.y, pixel.z) * exp(strength * log2(1 + pixel.x));
    write_imagef(to, at, (float4)(pixel.x, chroma * cos(hue), chroma * sin(hue), pixel.w));
}

FILTER(look_up, global const float *table, int last) {
    PIXEL;
    float place = clamp(brightness(pixel), 0.0f, 1.0f) * last;
    int below = min((int)place, last - 1);
    write_imagef(to, at, pixel * mix(table[below], table[below + 1], place - below));
}

FILTER(smooth, int radius, float sharpness) {
    PIXEL;
    float4 sum = 0;
    float total = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -2; x <= 2; x++) {
            float4 near = read_imagef(from, nearest, at + (int2)(x, y));
            float weight = native_exp(-sharpness * dot(near - pixel, near - pixel));
            sum += weight * near, total += weight;
        }
    write_imagef(to, at, total > 0 ? sum / total : pixel);
}

FILTER(combine, global const float4 *other, int how, float opacity) {
    PIXEL;
    float4 under = other[mad24(at.y, width, at.x)], both;
    switch (how) {
    case 0: both = fmax(pixel, under); break;
    case 1: both = fabs(pixel - under); break;
    case 2: both = brightness(under) > 0.5f ? 1 - (1 - pixel) * (1 - under) : pixel * under; break;
    case 3: both = sqrt(pixel * under); break;
    default: both = pixel;
    }
    write_imagef(to, at, clamp(under + opacity * (both - under), 0.0f, 1.0f));
}

FILTER(edges, local float *tile) {
    const int2 at = {get_global_id(0), get_global_id(1)};
    const int pitch = get_local_size(0), own = get_local_id(1) * pitch + get_local_id(0);
    tile[own] = brightness(read_imagef(from, nearest, at));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own <= pitch || at.x >= width || at.y >= height) return;
    write_imagef(to, at, length((float2)(tile[own - 1], tile[own - pitch]) - tile[own]));
}
