// Every index and every stored value is uniform, but some lanes miss some stores.
// options: -xebec-skip=select-elements
TEST() {
    START;
    uint table[8];
#pragma nounroll
    for (uint i = 0; i < five + 3; i++) table[i] = words[i];
    if (id % 3 == 0) table[five] = 1;
#pragma nounroll
    for (uint i = 0; i < id % 4; i++) table[i] = five;
#pragma nounroll
    for (uint i = 0; i < five + 3; i++) PUT(table[i]);
}
