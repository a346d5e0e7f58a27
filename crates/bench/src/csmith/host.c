// Runs a wrapped program's lanes one after another, on the inputs in the file `inputs`. It prints the size of a lane's
// variables in global memory, and then each lane's checksum and a hash of its path. A program that takes more than
// BLOCK_LIMIT basic blocks prints nothing: counting, unlike a clock, leaves out the same programs on every machine.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

extern const uint64_t far_size;
void run(uint64_t *checksums, const uint64_t *inputs, void *far);

static uint64_t lane, blocks, paths[LANES], checksums[LANES], inputs[1 << 20];

uint64_t get_global_id(unsigned axis) { return lane; }

// `-fsanitize-coverage=trace-pc` calls this in each basic block.
void __sanitizer_cov_trace_pc(void) {
    if (++blocks > BLOCK_LIMIT) exit(0);
    paths[lane] = paths[lane] * 1000003 + (uintptr_t)__builtin_return_address(0);
}

int main(void) {
    FILE *file = fopen("inputs", "rb");
    if (!file || !fread(inputs, 1, sizeof inputs, file) || !feof(file)) return 1;
    void *far = calloc(LANES, far_size);
    for (lane = 0; lane < LANES; lane++) run(checksums, inputs, far);
    printf("%lu\n", far_size);
    for (lane = 0; lane < LANES; lane++) printf("%lu %lu\n", checksums[lane], paths[lane]);
}
