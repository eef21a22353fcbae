// What a straight line passes through. Objects are painted onto it in order, so the later one wins.
#ifndef FDTD_MODEL_SHAPES_TRACE_H
#define FDTD_MODEL_SHAPES_TRACE_H

#include <math.h>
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

// The ray as a shape sees it. What the shape paints is moved along it, and then cut off.
struct brush {
    struct ray ray;
    int32_t layer;
    double shift, low, high;
};

// One thread's. It starts as all zeros, is reused from ray to ray, and needs trace_free.
struct trace {
    struct ray ray;
    struct piece *pieces; // in rising order; some may have no length
    int64_t count, capacity;
    struct brush brush; // for what is painted next
    struct note *notes;
    int64_t note_count, note_capacity;
    void **memos;
    int64_t memo_capacity;
    bool out_of_memory;
};

void trace_free(struct trace *trace);

// Makes the whole ray one piece.
void trace_start(struct trace *trace, const struct ray *ray, int32_t material, int32_t layer);
// The same for the ray that the trace holds. The brush is left as it was.
void trace_clear(struct trace *trace, int32_t material, int32_t layer);

// The crossings may lie beyond the ray's ends.
void trace_paint(struct trace *trace, const struct crossing *entry, const struct crossing *exit,
                 int32_t material);

// A shape that is not convex notes its crossings in any order, each with its change of winding: 1
// on the way in. trace_fill paints where the winding is not 0, and forgets them.
struct filling {
    int32_t material;
    int32_t winding;         // before the first crossing
    bool by_parity;          // paints where it is odd instead
    double least_length;     // a shorter stretch is widened to this
    struct crossing ends[2]; // nothing beyond them is painted
};
#define WHOLE_LINE .ends = {{.at = -INFINITY}, {.at = INFINITY}}
void trace_note(struct trace *trace, const struct crossing *crossing, int32_t turn);
void trace_fill(struct trace *trace, const struct filling *filling);

// Narrows a stretch to where range[0] <= start + t rate <= range[1]. False if nothing is left.
bool narrow_to_slab(struct crossing ends[2], double start, double rate, const double range[2],
                    const double normal[3]);

// Where an object may keep one block from malloc between this thread's questions. NULL if memory is
// short.
void **trace_memo(struct trace *trace, int64_t object);

static inline double trace_piece_end(const struct trace *trace, int64_t piece) {
    return piece + 1 < trace->count ? trace->pieces[piece + 1].start.at : trace->ray.to;
}

#endif
