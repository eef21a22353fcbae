// Wires as chains of edges. A line passes from one cell of the dual grid to the next, so the nodes
// that it comes nearest to are neighbours, and the edges between them are unbroken.
#ifndef FDTD_MODEL_METAL_CHAINS_H
#define FDTD_MODEL_METAL_CHAINS_H

#include "model/raster/scene.h"

struct chain_node {
    int64_t at[3]; // as the grid counts its lines; it may lie beyond a face
    double along;  // the length of wire up to the point that it is nearest to
    // Of the link from the node before.
    int32_t layer;
    int axis;
    bool is_laid; // false for the first node, where the wire is carved, and beyond the grid
};

struct chain_corner {
    double point[3];
    double along;
};

// Wires that follow each other in the job, end to end and with one radius, are one chain. One that
// ends on a face of the domain goes straight on beyond it.
struct chain {
    double radius;
    struct chain_corner *corners;
    struct chain_node *nodes;
    int64_t corner_count, corner_capacity, node_count, node_capacity;
};

// Calls `visit` for each of the scene's chains. False if that does, or if memory is short.
bool each_chain(const struct scene *scene, bool (*visit)(const struct chain *chain, void *context),
                void *context);

// The point of the wire at a length along it.
void chain_point(const struct chain *chain, double along, double point[3]);

// The node at the low end of the link that leads to node n.
const int64_t *chain_link_start(const struct chain *chain, int64_t n);

// Whether a body or a sheet of metal holds a point of a wire.
bool metal_holds_point(const struct scene *scene, const double point[3]);

#endif
