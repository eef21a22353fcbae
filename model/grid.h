// The lines of the grid, and what lies beyond its faces.
#ifndef FDTD_MODEL_GRID_H
#define FDTD_MODEL_GRID_H

#include <stdbool.h>
#include <stdint.h>

enum face_kind { FACE_CPML, FACE_PEC, FACE_PMC };

struct grid_axis {
    int64_t cells; // in the domain
    double low, high;
    double *lines; // cells + 1 of them, or NULL if they are evenly spaced
    enum face_kind faces[2];
    int64_t layers[2]; // of CPML, outside the domain; 0 on a wall
};

struct grid {
    struct grid_axis axes[3];
};

#endif
