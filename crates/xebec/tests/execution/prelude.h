// What every case starts with. A case is `TEST() { ... }`, or `TEST(, more parameters) { ... }`.
//
// Comment lines such as `// local: 16,4` change the launch. The keys, with their defaults:
//   global 80, local 40, offset 0,0,0, standard CL1.2 (for -cl-std), options (for Xebec),
//   target (such as `dg2, pvc`, which then take all routes in turn),
//   ulps 0 (how far NEAR may be from PoCL's result),
//   extra (the further arguments, with sizes in bytes: `buffer 64, value 8, local 256`; all are random).
// A line `// fires: NAME, NAME` requires that those passes change the kernel, and each `// emits: TEXT` that its
// assembly holds the text, on at least one route. A line `// refused: TARGET WORDS` lets that target refuse it so.
// PoCL compiles a case as OpenCL C 1.2 with REFERENCE defined, so a case can spell out what PoCL lacks. Intel's
// front end gets OCLOC.

#pragma OPENCL FP_CONTRACT OFF

#define SLOTS 512
#define INPUTS 1024

// `words` are random, with many edge values. `reals` lie between -8 and 8. `five` is 5, but not to the compiler.
#define TEST(...)                                                                                                   \
    kernel void test(global uint *exact, global float *close, global const uint *words, global const float *reals, \
                     uint five __VA_ARGS__)

// A test's body opens with this.
#define START                                                                              \
    const uint items = get_global_size(0) * get_global_size(1) * get_global_size(2);       \
    const uint id = AXIS(0) + get_global_size(0) * (AXIS(1) + get_global_size(1) * AXIS(2)); \
    uint slot = 0, close_slot = 0
#define AXIS(axis) (get_global_id(axis) - get_global_offset(axis))

// This work-item's inputs.
#define WORD(n) words[(id * 11 + (n)) % INPUTS]
#define WIDE(n) ((ulong)WORD(2 * (n)) << 32 | WORD(2 * (n) + 1))
#define REAL(n) reals[(id * 11 + (n)) % INPUTS]

// Its next result, of at most SLOTS. Each kind is counted from 0 in failures.
#define PUT(value) (exact[slot * items + id] = (uint)(value), slot++)
#define PUT_WIDE(value) do { ulong wide_ = (value); PUT(wide_); PUT(wide_ >> 32); } while (0)
#define NEAR(value) (close[close_slot * items + id] = (value), close_slot++)
