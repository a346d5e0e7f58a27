// Loops with more than one entry.
TEST() {
    START;
    uint x = WORD(0), steps = id % 6;
    if (x & 1) goto second;
    if (x & 2) goto third;
first:
    x = x * 3 + 1; PUT(x);
second:
    x ^= x >> 3; PUT(x);
    if (steps == 0) goto done;
    steps--;
    if (x & 4) goto first;
third:
    x += five; PUT(x);
    if (x & 8) goto second;
    goto first;
done:;
    int count = id % 10 + 1, rounds = (count + 3) / 4;
    switch (count - 4 * rounds + 4) {
    case 4: do { x += WORD(rounds);
    case 3:      x *= 5;
    case 2:      x -= rounds;
    case 1:      PUT(x);
            } while (--rounds > 0);
    }
}
