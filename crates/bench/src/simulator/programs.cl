// Three kinds of work. Each result is exact, so any two devices must give the same bytes.

#define TILE 16

// Floats, local memory and barriers. The elements are small whole numbers.
kernel void matrix_product(global float *product, global const uchar *a, global const uchar *b) {
    local float rows[TILE][TILE], columns[TILE][TILE];
    int size = get_global_size(0), x = get_global_id(0), y = get_global_id(1);
    int across = get_local_id(0), down = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < size; start += TILE) {
        rows[down][across] = a[y * size + start + across] & 63;
        columns[down][across] = b[(start + down) * size + x] & 63;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += rows[down][k] * columns[k][across];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[y * size + x] = sum;
}

// Integer arithmetic: rounds of additions, rotations and exclusive ors.
kernel void mixing(global uint *mixed, global const uint *first, global const uint *second) {
    size_t id = get_global_id(1) * get_global_size(0) + get_global_id(0);
    uint a = first[id], b = second[id], c = 0x9e3779b9, d = id;
    for (uint round = 0; round < 64; round++) {
        a += b + round;
        d = rotate(d ^ a, 13u);
        c += d;
        b = rotate(b ^ c, 7u) * 5 + (a >> 3);
    }
    mixed[id] = a ^ b ^ c ^ d;
}

// Branches that diverge, scattered loads and atomics: walks through a table, and counts where the walks end.
kernel void walks(global uint *counts, global const uint *table, global const uint *lengths) {
    uint size = get_global_size(0) * get_global_size(1), id = get_global_id(1) * get_global_size(0) + get_global_id(0);
    uint place = id, sum = 0;
    for (uint left = lengths[id] % 128; left > 0; left--) {
        uint entry = table[place];
        if (entry & 1) {
            sum += entry >> 8;
            place = (place + entry / 2) & (size - 1);
        } else if (entry % 3 == 0) {
            place = (sum ^ left) & (size - 1);
        } else {
            place = lengths[place] & (size - 1);
        }
    }
    atomic_add(&counts[place], sum + 1);
}
