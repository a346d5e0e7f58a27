// Lanes that add one amount to one counter send one message, and each still gets a ticket of its own.
// emits: cbit (1
// fires: place-fences
TEST() {
    START;
    local uint counters[4], taken[40], sums[40];
    uint item = get_local_id(0), size = get_local_size(0);
    if (item < 4) counters[item] = 1000;
    taken[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WORD(0) & 2) atomic_add(&taken[atomic_inc(&counters[0]) - 1000], 1 + item / size);
    if (WORD(1) & 2) atomic_or(&taken[(1000 - atomic_sub(&counters[1], five)) / 5], 2);
    if (WORD(2) & 2) atomic_or(&taken[(1000 - atomic_add(&counters[2], -70000)) / 70000], 4);
    for (uint i = 0; i < WORD(3) % 4; i++) atomic_dec(&counters[3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(taken[item]);
    PUT(counters[item % 4]);

    sums[item] = WORD(4);
    for (uint reach = 32 * five / 5; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach && item + reach < size) sums[item] += sums[item + reach];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(sums[0]);
}
