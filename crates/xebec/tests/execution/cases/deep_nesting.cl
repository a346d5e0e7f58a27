// Divergence many levels deep, with jumps out of several loops at once.
TEST() {
    START;
    uint x = WORD(0), trail = 0;
    for (uint a = 0; a < 1 + x % 3; a++) {
        for (uint b = a; b < 4; b++) {
            uint c = 0;
            while (WORD(a + b + c) % 3) {
                do {
                    trail = trail * 5 + a + b + c;
                    if (trail % 17 == 0) goto next;
                    if (trail % 29 == 1) goto done;
                    if (trail % 7 == 2) break;
                    if (trail & 1) { if (trail & 2) { if (trail & 4) continue; trail++; } else trail += 3; }
                    trail ^= x;
                } while (trail % 4 == 3);
                if (++c == five) break;
            }
            PUT(c);
        }
        PUT(1000 + a);
    next:
        PUT(trail);
    }
    trail = ~trail;
done:
    PUT(trail);
}
