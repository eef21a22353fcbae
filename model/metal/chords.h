// Where a line along an axis passes through bodies and sheets of metal. Each stretch of it that
// lies in metal is a chord. Metal includes its surface, so a line that runs along one is in it.
#ifndef FDTD_MODEL_METAL_CHORDS_H
#define FDTD_MODEL_METAL_CHORDS_H

#include "model/metal/site.h"

// Along each other axis, a line lies on one of the site's two grid planes, or anywhere between.
enum { OFF_PLANE = -1 };
struct line {
    int axis;
    int planes[3];     // 0, 1 or OFF_PLANE
    double point[3];   // counts only off a plane
    bool meets_sheets; // those that it passes through; it always has those that it lies in
};

// It is infinitely far if the metal goes on out of sight.
struct chord_end {
    double at;
    double normal[3];
    int32_t layer;
};

struct chord {
    struct chord_end ends[2];
    bool is_film; // two faces of metal so close that a face of the grid could reach through both
};

enum { MOST_CHORDS = 24 };
struct chords {
    int count;
    struct chord items[MOST_CHORDS]; // in rising order; the last takes in any beyond the limit
    // The layers of the sheets that it passes through on the site's two planes, the lowest and the
    // highest on each, or -1.
    int32_t sheets[2][2];
};

// Looks from two cells below the site's node to three above it.
void find_chords(const struct site *site, const struct line *line, struct chords *chords);

// The lines across an edge at one point, which lead to the middles of its four faces.
struct arms {
    struct chords chords[2]; // along the next two axes; none on an invariant one
};

// The layer of the sheet in which a point of the site's edge lies, outside any body; or -1. The
// axis is not invariant.
int32_t sheet_holding(const struct site *site, int a, double x);

// The chord that holds a coordinate, or NULL.
const struct chord *chord_at(const struct chords *chords, double x, double slack);

// The material at a point, where any metal is taken away. The axis is not invariant.
int32_t site_material(const struct site *site, int axis, const double point[3]);

// The share of the next cell on one side that a chord through the node covers. It is 1 or more if
// the metal goes on.
static inline double chord_cover(const struct site *site, int u, const struct chord *chord,
                                 int side) {
    return (side ? 1 : -1) * (chord->ends[side].at - site->lines[u][0]) / site->widths[u][side];
}

static inline bool is_along(const double normal[3], int axis) {
    return fabs(normal[axis]) > 1 - 1e-9;
}

#endif
