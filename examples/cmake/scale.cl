#include "factor.h"

// Each work-item's index, times a factor from a header.
kernel void scale(global int *out) {
    int i = get_global_id(0);
    out[i] = FACTOR * i;
}
