// The yardstick for speed-ups: Yee's scheme with a CPML as a textbook gives it, on one core.
//
//     plain-yee SIDE STEPS
//
// It solves cube-250's problem on SIDE^3 cells of 1 mm, of which ten at each face are CPML: a
// Ricker dipole at the centre. It prints Ez at each step, a quarter of the domain further along x,
// and last the seconds of one step. It is plain but not careless: float32, unit stride in the inner
// loops, no branch or division in them, and CPML work only in the layers.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LAYERS = 10, MOST_SIDE = 2000 };
enum field { E, H };

static const double C0 = 299792458, MU0 = 1.25663706212e-6, EPS0 = 8.8541878128e-12;
static const double CELL = 1e-3, FREQUENCY = 5e9;

// Arrays have side + 1 nodes along each axis. The outer faces are metal.
struct grid {
    long side, stride[3];
    double dt;
    float *fields[2][3];
    float *keep, *gain; // of each cell's material: E = keep E + gain (differences of H)
    float h_gain;
    float *psi[2][3][2]; // [field][axis][which of the two other components], in the layers only
    float b[2][2 * LAYERS], c[2][2 * LAYERS]; // psi = b psi + c difference
};

static float *zeros(long count) {
    float *values = calloc((size_t)count, sizeof *values);
    if (!values) {
        perror("plain-yee");
        exit(EXIT_FAILURE);
    }
    return values;
}

// The index along an axis of the CPML's nth plane, counting on through the far side.
static long layer_index(const struct grid *grid, enum field field, long n) {
    return n < LAYERS ? n + (field == E) : grid->side - 2L * LAYERS + n;
}

static void grade_layers(struct grid *grid, enum field field) {
    for (long n = 0; n < 2L * LAYERS; n++) {
        const double x = (double)layer_index(grid, field, n) + (field == H ? 0.5 : 0);
        const double depth = fmax(LAYERS - x, x - (double)(grid->side - LAYERS)) / LAYERS;
        const double sigma = 0.8 * 4 / (MU0 * C0 * CELL) * pow(depth, 3);
        const double alpha = 0.2 * (1 - depth);
        const double b = exp(-(sigma + alpha) * grid->dt / EPS0);
        grid->b[field][n] = (float)b;
        grid->c[field][n] = (float)(sigma / (sigma + alpha) * (b - 1));
    }
}

static void create(struct grid *grid, long side) {
    const long nodes = side + 1, count = nodes * nodes * nodes;
    *grid = (struct grid){.side = side,
                          .stride = {1, nodes, nodes * nodes},
                          .dt = 0.99 * CELL / (C0 * sqrt(3)),
                          .keep = zeros(count),
                          .gain = zeros(count)};
    grid->h_gain = (float)(grid->dt / (MU0 * CELL));
    for (long n = 0; n < count; n++) {
        grid->keep[n] = 1;
        grid->gain[n] = (float)(grid->dt / (EPS0 * CELL));
    }
    for (enum field field = E; field <= H; field++) {
        grade_layers(grid, field);
        for (int axis = 0; axis < 3; axis++) {
            grid->fields[field][axis] = zeros(count);
            for (int m = 0; m < 2; m++)
                grid->psi[field][axis][m] = zeros(2L * LAYERS * side * side);
        }
    }
}

static void destroy(struct grid *grid) {
    free(grid->keep);
    free(grid->gain);
    for (enum field field = E; field <= H; field++) {
        for (int axis = 0; axis < 3; axis++) {
            free(grid->fields[field][axis]);
            free(grid->psi[field][axis][0]);
            free(grid->psi[field][axis][1]);
        }
    }
}

// H_a -= dt/mu (dE_w/du - dE_u/dw), where a, u, w are the axes in cyclic order.
static void update_h(const struct grid *grid, int a) {
    const int u = (a + 1) % 3, w = (a + 2) % 3;
    const long du = grid->stride[u], dw = grid->stride[w], side = grid->side;
    const float *eu = grid->fields[E][u], *ew = grid->fields[E][w], gain = grid->h_gain;
    float *h = grid->fields[H][a];
    for (long k = 0; k < side; k++) {
        for (long j = 0; j < side; j++) {
            const long row = k * grid->stride[2] + j * grid->stride[1];
            for (long n = row; n < row + side; n++)
                h[n] -= gain * (ew[n + du] - ew[n] - eu[n + dw] + eu[n]);
        }
    }
}

// E_a = keep E_a + gain (dH_w/du - dH_u/dw), but not on the metal faces.
static void update_e(const struct grid *grid, int a) {
    const int u = (a + 1) % 3, w = (a + 2) % 3;
    const long du = grid->stride[u], dw = grid->stride[w], side = grid->side;
    const float *hu = grid->fields[H][u], *hw = grid->fields[H][w];
    const float *keep = grid->keep, *gain = grid->gain;
    float *e = grid->fields[E][a];
    for (long k = a != 2; k < side; k++) {
        for (long j = a != 1; j < side; j++) {
            const long row = k * grid->stride[2] + j * grid->stride[1];
            for (long n = row + (a != 0); n < row + side; n++)
                e[n] = keep[n] * e[n] + gain[n] * (hw[n] - hw[n - du] - hu[n] + hu[n - dw]);
        }
    }
}

// Adds the CPML's part of the derivative along `axis` to the component m + 1 places after it, in
// the layers at one end. They are vacuum.
static void absorb(const struct grid *grid, enum field field, int axis, int m, long end) {
    const int a = (axis + 1 + m) % 3;
    float *updated = grid->fields[field][a];
    const float *other = grid->fields[field == E ? H : E][3 - axis - a];
    const long ahead = field == H ? grid->stride[axis] : 0, behind = ahead - grid->stride[axis];
    const float gain = (field == E ? -grid->gain[0] : grid->h_gain) * (m ? -1.0F : 1.0F);
    long low[3], high[3];
    for (int n = 0; n < 3; n++) {
        low[n] = n == axis ? layer_index(grid, field, end * LAYERS) : field == E && n != a;
        high[n] = n == axis ? low[n] + LAYERS : grid->side;
    }
    float *psi = grid->psi[field][axis][m] + end * LAYERS * grid->side * grid->side;
    const long along_x = axis == 0;
    for (long k = low[2]; k < high[2]; k++) {
        for (long j = low[1]; j < high[1]; j++) {
            const long row = k * grid->stride[2] + j * grid->stride[1];
            long layer = end * LAYERS + (axis == 1 ? j - low[1] : axis == 2 ? k - low[2] : 0);
            for (long n = row + low[0]; n < row + high[0]; n++, psi++, layer += along_x) {
                *psi = grid->b[field][layer] * *psi +
                       grid->c[field][layer] * (other[n + ahead] - other[n + behind]);
                updated[n] += gain * *psi;
            }
        }
    }
}

static void advance(const struct grid *grid, enum field field) {
    for (int a = 0; a < 3; a++)
        (field == H ? update_h : update_e)(grid, a);
    for (int axis = 0; axis < 3; axis++)
        for (int m = 0; m < 2; m++)
            for (long end = 0; end < 2; end++)
                absorb(grid, field, axis, m, end);
}

static double ricker(double t) {
    const double phase = M_PI * (FREQUENCY * t - M_SQRT2);
    return (1 - 2 * phase * phase) * exp(-phase * phase);
}

static double now(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv) {
    const long side = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    const long steps = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (side <= 2L * LAYERS || side > MOST_SIDE || steps < 2) {
        (void)fprintf(stderr, "Usage: plain-yee SIDE STEPS, with a side from %d to %d\n",
                      2 * LAYERS + 1, MOST_SIDE);
        return EXIT_FAILURE;
    }
    struct grid grid;
    create(&grid, side);
    // A node lies between two samples of Ez, which share the dipole and the probe.
    float *above = grid.fields[E][2] + side / 2 * (1 + grid.stride[1] + grid.stride[2]);
    float *below = above - grid.stride[2];
    const long probe = (side - 2L * LAYERS) / 4;
    double start = 0;
    for (long step = 0; step < steps; step++) {
        if (step == 1) // the first step also pays for fresh pages
            start = now();
        (void)printf("%.9g\n", (above[probe] + below[probe]) / 2);
        advance(&grid, H);
        advance(&grid, E);
        const double current_density = ricker(((double)step + 0.5) * grid.dt) / 2 / pow(CELL, 3);
        *above -= (float)(grid.dt / EPS0 * current_density);
        *below -= (float)(grid.dt / EPS0 * current_density);
    }
    (void)printf("%.6g\n", (now() - start) / (double)(steps - 1));
    destroy(&grid);
    return fflush(stdout) != 0;
}
