// What a straight line passes through. Objects are painted onto it in order, so the later one wins.
#ifndef FDTD_MODEL_SHAPES_TRACE_H
#define FDTD_MODEL_SHAPES_TRACE_H

#include <stdbool.h>
#include <stdint.h>

// A stretch of a line parallel to an axis. point[axis] is 0, so `from` and `to` are coordinates.
struct ray {
    int axis;
    double point[3];
    double from, to;
};

// Where a line passes through a surface. The normal has length 1, and either sign.
struct crossing {
    double at;
    double normal[3];
};

struct piece {
    struct crossing start; // it ends where the next one starts, or with the ray
    int32_t material;
    int32_t layer;
};

// Starts as all zeros, and is reused from ray to ray.
struct trace {
    struct ray ray;
    struct piece *pieces; // in rising order; some may have no length
    int64_t count, capacity;
    int32_t layer; // given to the pieces that are painted next
    bool out_of_memory;
};

// Makes the whole ray one piece.
void trace_start(struct trace *trace, const struct ray *ray, int32_t material, int32_t layer);

// The crossings may lie beyond the ray's ends.
void trace_paint(struct trace *trace, const struct crossing *entry, const struct crossing *exit,
                 int32_t material);

static inline double trace_piece_end(const struct trace *trace, int64_t piece) {
    return piece + 1 < trace->count ? trace->pieces[piece + 1].start.at : trace->ray.to;
}

#endif
