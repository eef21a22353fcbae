// The order in which the CPU's threads update rows.
#ifndef FDTD_KERNELS_CPU_PASSES_H
#define FDTD_KERNELS_CPU_PASSES_H

#include "kernels/cpu/grid.h"

// Advances by up to CPU_PASS_STEPS. No order and no thread count changes a result.
void cpu_run_pass(const struct cpu_grid *grid, cpu_updater *update_row, int64_t steps_done,
                  int steps, int threads);

#endif
