#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define KERNEL __attribute__((intel_reqd_sub_group_size(SIMD))) kernel void
#define I get_global_id(0)

#define COPY(kind, axes) \
    KERNEL copy_##kind(read_only kind##_t from, write_only kind##_t to, global int4 *at) { \
        write_imagef(to, at[I].axes, read_imagef(from, at[I].axes)); \
    }
#define SAMPLE(kind, axes) \
    COPY(kind, axes) \
    KERNEL sample_##kind(read_only kind##_t image, sampler_t sampler, global float4 *data) { \
        data[I] = read_imagef(image, sampler, data[I].axes); \
    }

COPY(image1d_buffer, x)
SAMPLE(image1d, x)
SAMPLE(image1d_array, xy)
SAMPLE(image2d, xy)
SAMPLE(image2d_array, xyzw)
SAMPLE(image3d, xyzw)

// Leaves out channels, which takes a header.
KERNEL inline_samplers(read_only image2d_t image, global float4 *data) {
    const sampler_t border = CLK_ADDRESS_CLAMP, smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    data[I] = (float4)(read_imagef(image, border, data[I].xy).yw, read_imagef(image, smooth, data[I].xy).xz);
}

KERNEL integers(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
    write_imagei(to, (int2)(I, 0), 2 * read_imagei(from, sampler, (int2)((int)I - 1, 0)));
}

KERNEL rereads(read_write image2d_t image) {
    int2 at = (int2)(I, 0);
    write_imageui(image, at, read_imageui(image, at) + 1);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    write_imageui(image, at, read_imageui(image, at) * 3);
}

KERNEL queries(read_only image2d_array_t array, read_only image3d_t volume, global int8 *out) {
    *out = (int8)(get_image_dim(array), get_image_array_size(array), get_image_dim(volume).xyz,
                  get_image_channel_order(array) == CLK_RG, get_image_channel_data_type(array) == CLK_SNORM_INT16);
}

KERNEL uneven(global uint8 *out) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(1) * get_global_size(0) + I] = (uint8)(get_local_size(0), get_local_size(1), get_group_id(0),
        get_group_id(1), get_local_id(0), get_local_id(1), get_enqueued_local_size(0), get_num_groups(0));
}
