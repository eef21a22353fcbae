// Makes a closed surface of triangles that were meant to be one, or finds where it is open.
#ifndef FDTD_MODEL_SHAPES_SEAL_H
#define FDTD_MODEL_SHAPES_SEAL_H

#include "model/shapes/stl.h"

// Of the faces that bound no solid.
struct strays {
    bool were_dropped;
    int64_t flap_triangles; // of those with a free border
    float flap_corner[3];   // one of theirs
};

struct surface {
    struct triangle *triangles;
    int64_t count, capacity;
    // Set by sealing, if the order of the corners does not tell the inside from the outside.
    bool by_parity;
    int64_t shell_count;  // set by sealing
    struct strays strays; // likewise
};

// The sum of this over a surface is 0 if each edge is run through equally often in both directions,
// and otherwise all but never. Such a surface needs no sealing.
uint64_t triangle_imbalance(const struct triangle *triangle);

struct hole {
    int64_t edge_count; // 0 if the surface is closed
    float ends[2][3];   // of one edge on a rim
};

// Drops repeated and degenerate triangles, joins corners that differ by rounding, fills cracks of
// no width, drops stray faces, and turns each triangle to face as most of its shell does. False if
// memory is short.
bool seal_surface(struct surface *surface, struct hole *hole);

#endif
