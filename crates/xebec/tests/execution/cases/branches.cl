// Divergent and uniform conditions inside one another, with early returns.
TEST() {
    START;
    uint x = WORD(0), y = 1, shared = 2;
    if (x & 1) {
        PUT(1);
        if (five > 3) { y = WORD(1); shared = words[9]; } else { PUT(2); }
        if (x & 2) { PUT(y); y += 5; } else if (x & 4) { y = WORD(2) / 3; PUT(3); }
    } else if (x > 1000 && (WORD(3) & 1 || WORD(4) < x)) {
        shared = five * 3;
        PUT(4);
    }
    PUT(y); PUT(shared);
    if (five == 4) { PUT(5); return; }
    if (id == 1000) PUT(words[five * 1000000]);
    if (get_group_id(0) == 1) { if (id % 5 == 0) return; PUT(6); }
    bool first = x % 3 == 0, second = y % 2;
    if (first != second) PUT(first); else first = WORD(5) > x;
    if (id >= 64) return;
    PUT(first ? 7 : 8);
}
