// Pointers as values: chosen, compared, stepped, stored and turned into integers.
TEST() {
    START;
    global const uint *other = (global const uint *)reals, *chosen = id % 3 ? words : other + 5;
    PUT(chosen[id]); PUT(chosen == words); PUT((five > 9 ? words : other)[id]);
    uint sum = 0;
    for (global const uint *at = chosen + id, *end = at + id % 5; at < end; at++) sum += *at;
    PUT(sum); PUT(chosen + id - (chosen + five));
    global const uint *table[3] = {words + 1, other, 0};
    global const uint *picked = table[WORD(0) % 3];
    PUT(picked ? picked[2] : 42);
    PUT(*(global const uint *)(((size_t)(words + id) + 15) & ~(size_t)15));
    local uint first[40], second[40];
    uint item = get_local_id(0);
    local uint *from = first, *to = second;
    from[item] = id;
    for (uint turn = 0; turn < five; turn++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[item] = from[(item + 1) % 40] * 3;
        local uint *t = from; from = to; to = t;
    }
    PUT(from[item]); PUT(from == first); PUT(from != 0 && to != 0);
}
