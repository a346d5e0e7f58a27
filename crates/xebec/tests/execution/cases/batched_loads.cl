// Loops that walk through memory, with every remainder of four and rows that end where their buffer does.
// extra: buffer 52, buffer 13
// fires: batch-loads
TEST(, global const uint *short_row, global const uchar *short_text) {
    START;
    uint count = id % 14, first = WORD(0) % 900, sum = 1;
    for (uint i = 13 - count; i < 13; i++) sum = sum * 3 + short_row[i];
    PUT(sum);
    for (int i = 13 - count; i <= 12; i++) sum = sum * 5 + short_text[i];
    PUT(sum);
    for (uint left = count, i = first; left != 0; left--, i++) sum = sum * 7 + ((global const ushort *)words)[i];
    PUT(sum);
    uint last = 0, before = 0;
    for (uint i = 0; i < five + count; i++) {
        uint2 pair = ((global const uint2 *)words)[first / 2 + i];
        before = last;
        last = pair.x - (pair.y ^ before);
    }
    PUT(last);
    PUT(before);
    // A counter that starts beyond its bound, and one that ends at the greatest number.
    int at = count;
    do sum += short_row[at - count] * at; while (++at < 7);
    PUT(sum + at);
    for (int i = INT_MAX - count; i < INT_MAX; i++) sum = sum * 9 + short_row[13 - (INT_MAX - i)];
    PUT(sum);

    // Too branchy to copy. A load that never runs would be out of bounds.
    for (uint i = 13 - count; i < 13; i++) {
        uint word = short_row[i];
        if (five == 5) sum += words[first + i];
        if (word & 4) sum ^= words[(word + sum) % INPUTS];
    }
    PUT(sum);
    for (uint i = 0; i < count; i++) {
        if (five == 6) sum += short_row[first + i];
        if (sum & 4) sum ^= words[sum % INPUTS];
        sum = sum * 3 + 1;
    }
    PUT(sum);

    // Each iteration writes what the next reads, and the last loop may leave early.
    local uint rows[40 * 16];
    local uint *row = rows + 16 * get_local_id(0);
    for (uint i = 0; i < 16; i++) row[i] = i;
    uint ahead = five - 4;
    for (uint i = 0; i < count; i++) row[i + ahead] += row[i];
    for (uint i = 0; i < count; i++) sum = sum * 3 + row[i];
    PUT(sum);
    for (uint i = 13 - count / 2 - 1; i < 100; i++) {
        sum += short_row[i];
        if (i + ahead == 13) break;
    }
    PUT(sum);
}
