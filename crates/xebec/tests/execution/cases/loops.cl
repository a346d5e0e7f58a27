// Work-items leave at different times, and keep the values that they had then.
TEST() {
    START;
    uint i, sum = 0, last = 0;
    for (i = 0; i < WORD(0) % 9; i++) { last = words[i]; sum += last; }
    PUT(i); PUT(sum); PUT(last);
    for (i = 0;; i++) {
        if (WORD(i) % 4 == 0) continue;
        if (WORD(i) % 5 == 1) { sum ^= i * five; break; }
        if (i > 12) { sum = 0; break; }
        for (uint j = i; j < five + id % 3; j++) {
            if (words[j] == WORD(1)) goto done;
            sum = sum * 3 + j;
        }
    }
    PUT(i);
done:
    PUT(sum);
    uint a = id, b = five, c = 1;
    bool seen = false;
    do { uint t = a; a = b; b = c; c = t; seen = seen != (a > 4); } while (++i % 7 != id % 7);
    PUT(a); PUT(b); PUT(c); PUT(seen);
    for (i = 0; i < five; i++) { if (id & 1 << i) PUT(i); }
    for (i = 0; i < five; i++) { if (WORD(i) % 7 == 0) return; }
    PUT(i);
}
