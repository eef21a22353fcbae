// The objects as layers over the background, and the space that each field sample stands for.
// Cells are numbered as the problem stores them, CPML included.
#ifndef FDTD_MODEL_RASTER_SCENE_H
#define FDTD_MODEL_RASTER_SCENE_H

#include "model/plan.h"
#include "model/shapes/object.h"

#include <stdatomic.h>

struct layer {
    struct object object;
    int64_t index;   // in the job's objects; -1 for the background
    bool thin[3];    // see object_thin_axes; only for pec
    bool on_face;    // pec that touches the domain and has no volume in it
    atomic_bool hit; // it gave some edge its material
};

// A sample's extent along an axis. Objects are looked at only from `inner_low` to `inner_high`,
// inside the domain; whatever is there continues outwards, through the CPML.
struct window {
    double low, high;
    double inner_low, inner_high;
};

struct scene {
    const struct job *job;
    double omega;         // at which lossy materials are averaged
    struct layer *layers; // the top one first
    int32_t layer_count;
    bool has_metal_on_face;
    int64_t cells[3];
    struct window (*windows[3])[2]; // [axis][cell][centred]
};

// The layers that matter in some region, the top one first. Number `base` covers all of it, and
// those before it cover a part. Any after it are metal on a face, which `base` may only touch.
struct stack {
    int32_t *layers;
    int32_t base, count;
};

// The scene needs scene_free even after a failure, which is a lack of memory.
bool scene_build(struct scene *scene, const struct plan *plan);
void scene_free(struct scene *scene);

// The space that the samples of the cells from `first` to `last` can feel.
struct box scene_reach(const struct scene *scene, const int64_t first[3], const int64_t last[3]);

// Keeps the layers that matter in a smaller region. `room` takes as many as the wider stack has.
struct stack scene_narrow(const struct scene *scene, const struct stack *wider,
                          const struct box *region, int32_t *room);

// Paints a layer onto the trace, if the ray meets it.
void scene_paint(const struct scene *scene, int32_t layer, struct trace *trace);

static inline void scene_mark_hit(const struct scene *scene, int32_t layer) {
    // Reading first keeps threads from fighting over the cache line.
    if (!atomic_load_explicit(&scene->layers[layer].hit, memory_order_relaxed))
        atomic_store_explicit(&scene->layers[layer].hit, true, memory_order_relaxed);
}

// Places along an axis at which to send rays, and the share of the length that each stands for.
enum {
    MOST_STRIPS = 12,
    PLACES_PER_CURVED_STRIP = 4,
    MOST_PLACES = MOST_STRIPS * PLACES_PER_CURVED_STRIP + 2, // and one on each face
};
struct places {
    int count;
    double at[MOST_PLACES];
    double share[MOST_PLACES];
};

// The bounds of the layers cut the window into strips. One ray in each is exact for boxes, and
// strips that cross other shapes get several.
void scene_places(const struct scene *scene, const int32_t *layers, int32_t count, int axis,
                  const struct window *window, struct places *places);

#endif
