// Adds all the values to *total. Each work-group, whose size must be a power of two, sums its share in local memory.
kernel void reduce(global int *total, global const int *values, local int *partial) {
    size_t i = get_local_id(0);
    partial[i] = values[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step)
            partial[i] += partial[i + step];
    }
    if (i == 0)
        atomic_add(total, partial[0]);
}
