// global: 10,8
// local: 5,4
void fetch(local short3 *to, global const short3 *from, uint count) {
    event_t event = async_work_group_copy(to, from, count, 0);
    wait_group_events(1, &event);
}
TEST() {
    START;
    local uint spread[50];
    local uchar bytes[7];
    local short3 triples[30];
    local float16 rows[3];
    const uint group = get_group_id(0) + 2 * get_group_id(1);
    prefetch(words, 50);
    event_t events[2];
    events[0] = async_work_group_strided_copy(spread, words + group, 10 * five, 3, 0);
    events[1] = async_work_group_copy(bytes, (global const uchar *)words + 1 + group, 7, 0);
    async_work_group_copy(rows, (global const float16 *)reals + group, 3, events[1]);
    wait_group_events(2, events);
    fetch(triples, (global const short3 *)words + group, 30);
    PUT(spread[id % 50]); PUT(bytes[id % 7]); PUT(triples[id % 30].z);
    events[0] = async_work_group_strided_copy((global float16 *)close + group, rows, 3, 4, 0);
    events[1] = async_work_group_copy(exact + 1000 + 50 * group, spread, five - 5 + 25 * (group % 3), 0);
    wait_group_events(2, events);
}
