// How the CPU engine shares out a grid, which the tuner needs to know too.
#ifndef FDTD_KERNELS_CPU_THREADS_H
#define FDTD_KERNELS_CPU_THREADS_H

#include "common/checked.h"
#include "kernels/engine.h"
#include "kernels/layout.h"

// The most steps between two gatherings of the channels.
enum { CPU_PASS_STEPS = ENGINE_STEP_QUANTUM };

// A thread needs about this many cells to gain more than waiting for the others costs.
enum { CELLS_PER_THREAD = 30000 };

static inline int cpu_useful_threads(const struct layout *layout, int available) {
    const int64_t rows = (int64_t)layout->cells[1] * layout->cells[2];
    return (int)size_min(size_min(rows, 1 + size_mul(rows, layout->cells[0]) / CELLS_PER_THREAD),
                         available);
}

// Whether it can take several steps on rows while they are in the cache. That leans each step's
// rows against the last's, which a periodic y or z would close into a circle.
static inline bool cpu_blocks_steps(const struct layout *layout) {
    return !layout->periodic[1] && !layout->periodic[2];
}

#endif
