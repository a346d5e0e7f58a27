// Three staples of GPU programming, written as a user would write them.

// Each group strides over the values, and then folds its partial sums in local memory.
kernel void reduce(global const float *values, global float *sums, local float *partial, int count) {
    int item = get_local_id(0);
    float sum = 0.0f;
    for (int index = get_global_id(0); index < count; index += get_global_size(0))
        sum += values[index];
    partial[item] = sum;
    for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach)
            partial[item] += partial[item + reach];
    }
    if (item == 0)
        sums[get_group_id(0)] = partial[0];
}

// A step of the heat equation in a box whose faces keep their temperature. A work-item has a column.
kernel void stencil(global const float *before, global float *after, int width, int height, int depth, float rate) {
    int x = get_global_id(0), y = get_global_id(1), plane = width * height;
    bool inside = x > 0 && x < width - 1 && y > 0 && y < height - 1;
    for (int z = 0; z < depth; z++) {
        int at = z * plane + y * width + x;
        float value = before[at];
        if (inside && z > 0 && z < depth - 1) {
            float around = before[at - 1] + before[at + 1] + before[at - width] + before[at + width]
                + before[at - plane] + before[at + plane];
            value += rate * (around - 6.0f * value);
        }
        after[at] = value;
    }
}

// Each body's acceleration by all others, which pass through local memory in tiles. A body's w is its mass.
kernel void nbody(global const float4 *bodies, global float4 *accelerations, local float4 *tile, int count, float softening) {
    float3 own = bodies[get_global_id(0)].xyz, sum = 0.0f;
    int size = get_local_size(0);
    for (int first = 0; first < count; first += size) {
        tile[get_local_id(0)] = bodies[first + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int other = 0; other < size; other++) {
            float3 offset = tile[other].xyz - own;
            float inverse = rsqrt(dot(offset, offset) + softening);
            sum += offset * (tile[other].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[get_global_id(0)] = (float4)(sum, 0.0f);
}
