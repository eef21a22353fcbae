// A problem: everything that an engine needs to advance the fields, with no physics left to decide.
//
// Units. The time step is 1 and c is 1, so lengths are in units of c dt, and H stands for Z0 H.
// Sources are scaled to be of order one. Numbers are doubles here; an engine rounds them once.
//
// The grid. Cell (i, j, k) holds
//     Ex(i+1/2, j, k)      Ey(i, j+1/2, k)      Ez(i, j, k+1/2)
//     Hx(i, j+1/2, k+1/2)  Hy(i+1/2, j, k+1/2)  Hz(i+1/2, j+1/2, k)
// and is numbered i + nx (j + ny k). Past either end of an axis the fields read as zero, or wrap
// if it is periodic.
//
// Step n = 0, 1, ... starts from H(n-1/2) and E(n), all zero at first, and does this:
//     H(n+1/2) = keep H - gain curl E(n)                   + drives of step n
//     E(n+1)   = keep E + gain (curl H(n+1/2) - poles' dp) + drives of step n
// Each derivative in a curl is a difference times an inverse spacing, after the CPML's recursion.
//
// Walls need no code of their own. With d the width of the cell at the wall:
//   - PEC, low: e.inverse_spacing[0] = 0 cuts node 0 off; it stays zero if nothing drives it.
//   - PEC, high: nothing. Node `cells` is not stored, and reads as zero.
//   - PMC, low: e.inverse_spacing[0] = 2/d, which is the odd mirror image of tangential H.
//   - PMC, high: one more cell, m, with e.inverse_spacing[m] = 2/d and h.inverse_spacing[m] = 0.
//   - Invariant: one cell, not periodic, with both inverse spacings 0.
#ifndef FDTD_KERNELS_PROBLEM_H
#define FDTD_KERNELS_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum component { EX, EY, EZ, HX, HY, HZ, COMPONENTS };

enum precision { PRECISION_SINGLE, PRECISION_DOUBLE };

// One value for each cell of an axis. The CPML turns a difference d into d + psi, where
// psi = cpml_keep psi + cpml_gain d. Both are 0 outside its layers.
struct profile {
    double *inverse_spacing; // c dt / (kappa spacing)
    double *cpml_keep;
    double *cpml_gain;
    double *energy_width; // this sample's share of the domain's length: 0 in the CPML
};

struct axis {
    int64_t cells;
    int64_t layers[2]; // cells at the low and the high end that carry CPML state
    int64_t ghosts[2]; // likewise, that are another part's: see subdomain.h. On one axis at most
    bool periodic;
    struct profile e; // at nodes i: the derivatives that update E
    struct profile h; // at centres i+1/2: the derivatives that update H
};

// The memory of a Debye (order 1) or a Drude or Lorentz pole (order 2), in increments, which keep
// their accuracy when the pole is slow. With u = weight E(n), each step does
//     (dp, dq) = state (p, q) + input u;   p += dp;   q += dq
// Order 1 has no q.
struct pole {
    int32_t order;
    double state[2][2];
    double input[2];
};

struct pole_share {
    int32_t pole;
    double weight[3]; // for Ex, Ey, Ez
};

// What the cells of one class are made of. Vacuum has keep = gain = 1, and a PEC edge 0 for both.
struct cell_class {
    double keep[COMPONENTS];
    double gain[COMPONENTS];
    int32_t first_share, share_count; // into problem.shares, in rising order of pole
    // The share of each edge that lies in metal. E is stored as its mean along the whole edge, so
    // the field in the open part is E / (1 - buried). Only readers of the fields need this.
    float buried[3];
    uint32_t origin; // 1 + the class that its materials have without the metal beside them, or 0
};

// Each step adds weight times a signal to one field value. Several may act on the same value.
struct drive {
    int64_t cell;
    int32_t component;
    int32_t signal; // a column of the signals given to engine_submit
    double weight;
};

// After each step, a channel is the sum of its taps' weight times field value, in their order.
struct tap {
    int64_t cell;
    int32_t component;
    int32_t channel; // rising along problem.taps; a channel with no taps is zero
    double weight;
};

// A coordinate between two samples of an axis. For a grid to be split, those that have weight must
// be neighbours, in rising order.
struct stencil {
    int32_t index[2];
    double weight[2];
};

// A point of a lattice whose weights are not the product of its stencils', as beside an interface.
// Weight i + 2 j + 4 k is that of the stencils' samples i, j and k, and is 0 where their product
// is.
struct special_point {
    int64_t point;
    float weight[8];
};

// One component at count[0] x count[1] x count[2] interpolated points, x fastest.
struct lattice {
    int32_t component;
    int64_t count[3];
    struct stencil *points[3];
    struct special_point *specials; // in rising order of point
    int64_t special_count;
};

// Whenever the number of finished steps s is a multiple of `every`, each point adds
// field exp(-j 2 pi f t) to its sum, in double, with t = s for E and s - 1/2 for H.
struct fourier_sum {
    struct lattice lattice;
    int64_t every;
    int64_t frequency_count;
    double *frequencies; // in cycles per step
};

// Each step n that is a multiple of `every` gives a frame: scale times the lattice's field at time
// n, in the problem's precision. H is the mean of its samples at n - 1/2 and n + 1/2.
struct frame_series {
    struct lattice lattice;
    int64_t every;
    double scale;
};

struct problem {
    enum precision precision;
    struct axis axes[3];
    uint32_t *class_of; // for each cell
    struct cell_class *classes;
    struct pole *poles;
    struct pole_share *shares;
    struct drive *drives;
    struct tap *taps;
    struct fourier_sum *sums;
    struct frame_series *series;
    int64_t class_count, pole_count, share_count, drive_count, tap_count, sum_count;
    int64_t series_count, signal_count, channel_count;
};

#endif
