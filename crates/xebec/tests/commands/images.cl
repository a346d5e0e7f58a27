// Images of 4 x 2 pixels. Each kernel runs 8 work-items.
#define G ((int)get_global_id(0))
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

__attribute__((noinline)) int green(read_only image2d_t image, sampler_t sampler, int x) {
    return read_imagei(image, sampler, (int2)(x, 1)).y;
}

kernel void constants(read_only image2d_t a, read_only image2d_t b, sampler_t given, global int *out) {
    out[G] = green(a, edge, G - 2) * 100 + green(a, border, G - 2);
}

kernel void choices(read_only image2d_t a, read_only image2d_t b, sampler_t given, global int *out) {
    out[G] = G & 1 ? green(a, given, G) : green(b, edge, G);
}

kernel void normalized(read_only image2d_t a, read_only image2d_t b, sampler_t given, global int *out) {
    const sampler_t literal = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    out[G] = read_imagei(a, literal, (float2)((G - 1.5f) / 4, 0.25f)).w;
}

kernel void queries(read_only image2d_t a, read_only image2d_t b, sampler_t given, global int *out) {
    int4 facts = (int4)(get_image_dim(b), get_image_channel_order(a), get_image_channel_data_type(a));
    out[G] = G < 4 ? facts[G] : read_imagei(b, (int2)(G - 4, 0)).z;
}

kernel void rewritten(read_write image2d_t a, read_only image2d_t b, sampler_t given, global int *out) {
    int2 at = (int2)(G % 4, G / 4);
    write_imagei(a, at, read_imagei(a, at).wzyx + read_imagei(b, at));
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    out[G] = read_imagei(a, (int2)(3, 1) - at).x;
}
