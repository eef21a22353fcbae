// The CPU engine's data, and the routines that are compiled once for each precision.
#ifndef FDTD_KERNELS_CPU_GRID_H
#define FDTD_KERNELS_CPU_GRID_H

#include "kernels/tables.h"

// The most steps between two gatherings of the channels.
enum { CPU_PASS_STEPS = ENGINE_STEP_QUANTUM };

struct cpu_grid {
    struct tables tables;
    int64_t signal_count, channel_count;
    struct array state;
    struct array zero_row; // stands for the rows outside the grid
    struct array signals;  // real [step of the pass][signal]
    struct array tapped;   // real [step of the pass][site]
    struct array sums;     // double [value][real, imaginary]
};

struct cpu_routines {
    // Updates one field in one row, for this step of the pass, and serves its drives and taps.
    void (*update_row)(const struct cpu_grid *grid, enum field field, int j, int k, int step);
    void (*gather_channels)(const struct cpu_grid *grid, int step, double *channels);
    double (*row_energy)(const struct cpu_grid *grid, int j, int k);
    double (*sample)(const struct cpu_grid *grid, const struct lattice *lattice, int64_t point);
};

extern const struct cpu_routines cpu_routines_float, cpu_routines_double;

#endif
