// Addresses that are a constant, a value or a wrapping index apart, in buffers, in local memory and behind a choice.
// fires: rebase-addresses, lower-addresses, promote-buffers
// emits: .bti[
TEST() {
    START;
    int row = WORD(0) % 100, column = WORD(1) % 100, width = five * 7;
    PUT(words[row + column]); PUT(words[row + (column + 3)]); PUT(words[(row + 200) + column]);
    PUT(words[row + column + width]); PUT(words[row + column + 2 * width + 1]);
    if (WORD(2) & 1) PUT(words[column + 17 + row]); else PUT(words[row + 300 - width + column]);

    uchar byte = WORD(3) | 0xfc;
    PUT(words[byte]); PUT(words[(uchar)(byte + 2)]);
    PUT(((global const ushort *)words)[row]); PUT(((global const uchar *)words)[row + 1]); PUT(words[row + 1]);

    local uint tile[40 * 8];
    size_t item = get_local_id(0);
    for (size_t i = 0; i < five + 3; i++) tile[item * 8 + i] = WORD(i);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (long i = 0; i < five; i++) sum = sum * 3 + tile[(39 - item) * 8 + 7 - i];
    PUT(sum);

    // Neither buffer is sure, so these take 64-bit addresses.
    global const uint *either = WORD(4) & 1 ? words : (global const uint *)reals;
    for (int i = 0; i < five; i++) sum = sum * 3 + either[row + i + 1] + (either + 500)[-column - i];
    PUT(sum); PUT(either[WORD(5) >> 22]); PUT(either[(WORD(6) & 255) + 7]);
}
