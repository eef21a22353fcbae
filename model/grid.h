// The lines of the grid, and what lies beyond its faces.
//
// Lines and cells are numbered from the domain's low face, so those of the low CPML are negative.
// A problem stores cell i at i + layers[0].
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
    int64_t narrowest_cell, widest_cell;
    // About a millionth of a cell: far above rounding errors, and far below any intent. A position
    // this close to a face is on it, and one this close to a cell's centre is above it.
    double slack;
};

struct grid {
    struct grid_axis axes[3];
};

// Beyond a face, cells are as wide as the last one inside.
double grid_line(const struct grid_axis *axis, int64_t line);
double grid_width(const struct grid_axis *axis, int64_t cell);
double grid_centre(const struct grid_axis *axis, int64_t cell);

// The length that a field sample stands for: its cell, or from centre to centre around its line.
// A line on a wall has only the inner half.
double grid_sample_width(const struct grid_axis *axis, int64_t index, bool centred);

// The nearest cell and line of the domain.
int64_t grid_cell_at(const struct grid_axis *axis, double x);
int64_t grid_nearest_line(const struct grid_axis *axis, double x);
double grid_width_at(const struct grid_axis *axis, double x);

// A problem's cells: the domain's, the CPML's, and one to hold the fields on a high PMC face.
int64_t grid_stored_cells(const struct grid_axis *axis);

#endif
