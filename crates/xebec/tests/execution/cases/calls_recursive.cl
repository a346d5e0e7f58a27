// Recursion to depths that differ between lanes. PoCL has none, so it gets loops.
#ifdef REFERENCE
uint fibonacci(uint n) {
    uint low = 0, high = 1;
    for (; n; n--) { high += low; low = high - low; }
    return low;
}
uint ping(uint n, uint x) {
    for (uint level = 1; level <= n; level++) x = (n - level) % 2 ? x ^ x >> 3 : x * 5 + level;
    return x;
}
uint chain(uint *outer, uint n) {
    uint sum = 0, link = *outer;
    *outer += n != 0;
    for (; n; n--) { link = link * 3 + n; sum += link + (n > 1); }
    return sum;
}
#else
uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
uint pong(uint n, uint x);
uint ping(uint n, uint x) { return n ? pong(n - 1, x) * 5 + n : x; }
uint pong(uint n, uint x) {
    if (!n) return x;
    x = ping(n - 1, x);
    return x ^ x >> 3;
}
// Each level changes a variable of the level above.
uint chain(uint *outer, uint n) {
    if (!n) return 0;
    uint link = (*outer)++ * 3 + n;
    uint below = chain(&link, n - 1);
    return below + link;
}
#endif

TEST() {
    START;
    uint first = WORD(1);
    PUT(fibonacci(id % 7)); PUT(fibonacci(five));
    if (id % 4) PUT(ping(id % 9, WORD(0)));
    PUT(chain(&first, id % 6)); PUT(first);
}
