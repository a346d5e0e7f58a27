TEST() {
    START;
    for (uint turn = 0; turn < five; turn++) {
        uint x = WORD(turn), y = 0;
        switch (x % (five + 6)) {
        case 0: y = WORD(7);
        case 1: y += 3; break;
        case 2: case 3: case 9: y = x * x; break;
        case 4: continue;
        case 5: switch (turn) { case 1: y = 50; break; case 3: PUT(x); default: y = 60; } break;
        case 7: if (x & 16) break;
        default: y = ~x;
        }
        PUT(y);
    }
    switch (WIDE(0) & 0x8000000100000001) { case 0: PUT(10); break; case 0x100000000: PUT(11); case 1: PUT(12); }
    switch ((char)WORD(1)) { case -1: PUT(13); break; case -128: PUT(14); PUT(id); break; case 127: return; }
    PUT(15);
}
