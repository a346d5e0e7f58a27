TEST() {
    START;
    uint sum = 0, table[8];
    for (int i = 0; i < 8; i++) table[i] = WORD(i);
#pragma unroll
    for (int i = 7; i > 0; i -= 2) sum = sum * 5 + table[i] - table[i - 1];
    PUT(sum);
#pragma unroll 4
    for (uint i = 0; i < id % 11; i++) sum += WORD(i) ^ i;
    PUT(sum);
#pragma unroll 1
    for (int i = 0; i < 3; i++) sum += table[i] * (five * 77 + 1);
    for (uchar i = 250; i != 3; i++) sum += i;
    for (long i = -2; i <= 2; i++) { if (table[i + 2] & 8) break; sum += 100; }
    for (int i = 0; i < 3; i++) for (int j = i; j < 3; j++) sum = rotate(sum, 3u) ^ table[i + j];
    for (uint i = five; i < 5; i++) sum = words[i * 10000000];
    PUT(sum);
}
