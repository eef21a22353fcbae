// The CPU engine's data, and the routines that are compiled once for each precision.
#ifndef FDTD_KERNELS_CPU_GRID_H
#define FDTD_KERNELS_CPU_GRID_H

#include "kernels/cpu/threads.h"
#include "kernels/frames.h"

// How far a thread has come in a pass. Each has a cache line to itself.
struct cpu_progress {
    _Alignas(64) _Atomic int64_t fronts;
};

struct cpu_grid {
    struct tables tables;
    int64_t signal_count, channel_count;
    struct array state;
    struct array zero_row; // stands for the rows outside the grid
    struct array signals;  // real [step of the pass][signal]
    struct array tapped;   // real [step of the pass][site]
    struct array sums;     // double [value][real, imaginary]
    struct array held;     // real: the earlier samples of H frames
    struct array progress; // for each thread
    bool blocks_steps;     // see cpu_blocks_steps
};

// Rows [begin, end) of one plane.
struct cpu_rows {
    int begin, end, k;
};

enum cpu_update { UPDATE_H = 1, UPDATE_E = 2, UPDATE_BOTH = 3 };

struct cpu_routines {
    // Takes each row in turn through this step of the pass, and serves its drives and taps.
    void (*update_rows)(const struct cpu_grid *grid, struct cpu_rows rows, enum cpu_update update,
                        int step);
    void (*gather_channels)(const struct cpu_grid *grid, int step, double *channels);
    double (*row_energy)(const struct cpu_grid *grid, int j, int k);
    double (*sample)(const struct cpu_grid *grid, const struct lattice *lattice, int64_t point);
    // Point n of a task. `values` are the fragment's, or NULL if it only holds.
    void (*sample_frame)(const struct cpu_grid *grid, const struct frame_task *task, int64_t n,
                         void *values);
};

extern const struct cpu_routines cpu_routines_float, cpu_routines_double;

#endif
