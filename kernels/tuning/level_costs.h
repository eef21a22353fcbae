// What one level of the sweep costs a block, as a multiple of a plain one. These come from the
// blocks' own clocks on an H100.
#ifndef FDTD_KERNELS_TUNING_LEVEL_COSTS_H
#define FDTD_KERNELS_TUNING_LEVEL_COSTS_H

// Each adds to the 1 of a plain level.
#define COST_SIDES 0.1
#define COST_X_CPML 0.28
#define COST_Y_CPML 0.15
#define COST_Z_CPML 1.5
#define COST_UNSTEADY 0.45
#define COST_MIXED 0.8
#define COST_DRIVES 0.4
#define COST_POLES 2.2

// Once for each segment.
#define COST_START 8.0

// Of the time for which a block waits at the end of a pass.
#define COST_IDLE 0.55

#endif
