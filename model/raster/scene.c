#include "model/raster/scene.h"

#include "model/material.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct window make_window(const struct grid_axis *axis, int64_t index, bool centred) {
    const double first = axis->low + axis->slack, last = axis->high - axis->slack;
    double low = centred ? grid_line(axis, index) : grid_centre(axis, index - 1);
    double high = centred ? grid_line(axis, index + 1) : grid_centre(axis, index);
    // In the CPML, a sliver just inside the face stands for everything.
    if (high < first) {
        low = first;
        high = first + axis->slack;
    } else if (low > last) {
        low = last - axis->slack;
        high = last;
    }
    // Behind a wall lies the mirror image, which adds nothing to an average.
    if (axis->faces[0] != FACE_CPML)
        low = greater(low, axis->low);
    if (axis->faces[1] != FACE_CPML)
        high = lesser(high, axis->high);
    return (struct window){low, high, greater(low, first), lesser(high, last)};
}

static void add_layer(struct scene *scene, const struct object *object, int64_t index) {
    struct layer *layer = &scene->layers[scene->layer_count++];
    layer->object = *object;
    layer->index = index;
    if (object->material != MATERIAL_PEC)
        return;
    const struct grid *grid = &scene->job->grid;
    object_thin_axes(object, grid, layer->thin);
    for (int a = 0; a < 3; a++)
        layer->on_face |= object->bounds.high[a] <= grid->axes[a].low + grid->axes[a].slack ||
                          object->bounds.low[a] >= grid->axes[a].high - grid->axes[a].slack;
    scene->has_metal_on_face |= layer->on_face;
}

bool scene_build(struct scene *scene, const struct plan *plan) {
    const struct job *job = &plan->job;
    *scene = (struct scene){.job = job, .omega = 2 * M_PI * plan->band.centre};
    struct object background = {.shape = &box_shape, .material = job->background};
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &job->grid.axes[a];
        background.bounds.low[a] = -LARGEST_NUMBER * LARGEST_NUMBER;
        background.bounds.high[a] = LARGEST_NUMBER * LARGEST_NUMBER;
        scene->cells[a] = grid_stored_cells(axis);
        scene->windows[a] = calloc((size_t)scene->cells[a], sizeof *scene->windows[a]);
        if (!scene->windows[a])
            return false;
        for (int64_t i = 0; i < scene->cells[a]; i++)
            for (int centred = 0; centred < 2; centred++)
                scene->windows[a][i][centred] = make_window(axis, i - axis->layers[0], centred);
    }
    scene->layers = calloc((size_t)job->object_count + 1, sizeof *scene->layers);
    if (!scene->layers)
        return false;
    for (int64_t i = job->object_count - 1; i >= 0; i--)
        if (!object_void_reason(&job->objects[i], &job->grid))
            add_layer(scene, &job->objects[i], i);
    add_layer(scene, &background, -1);
    return true;
}

void scene_free(struct scene *scene) {
    free(scene->layers);
    for (int a = 0; a < 3; a++)
        free(scene->windows[a]);
}

struct box scene_reach(const struct scene *scene, const int64_t first[3], const int64_t last[3]) {
    struct box reach;
    for (int a = 0; a < 3; a++) {
        // Metal is looked for one slack lower than an average is taken.
        const struct grid_axis *axis = &scene->job->grid.axes[a];
        reach.low[a] = greater(scene->windows[a][first[a]][0].inner_low - 2 * axis->slack,
                               axis->low + axis->slack);
        reach.high[a] = scene->windows[a][last[a]][1].inner_high;
    }
    return reach;
}

static bool touches_from_face(const struct scene *scene, const struct layer *layer,
                              const struct box *region) {
    struct box grown = *region;
    for (int a = 0; a < 3; a++) {
        grown.low[a] -= 2 * scene->job->grid.axes[a].slack;
        grown.high[a] += 2 * scene->job->grid.axes[a].slack;
    }
    return boxes_meet(&layer->object.bounds, &grown);
}

static enum cover layer_cover(const struct scene *scene, const struct layer *layer,
                              const struct box *region) {
    if (layer->on_face)
        return touches_from_face(scene, layer, region) ? COVER_PART : COVER_NONE;
    if (!boxes_meet(&layer->object.bounds, region))
        return COVER_NONE;
    return layer->object.shape->cover(&layer->object, region);
}

struct stack scene_narrow(const struct scene *scene, const struct stack *wider,
                          const struct box *region, int32_t *room) {
    int32_t count = 0, i = 0;
    for (; i < wider->base; i++) {
        const enum cover cover = layer_cover(scene, &scene->layers[wider->layers[i]], region);
        if (cover == COVER_ALL)
            break;
        if (cover == COVER_PART)
            room[count++] = wider->layers[i];
    }
    const int32_t base = count;
    room[count++] = wider->layers[i++];
    for (; scene->has_metal_on_face && i < wider->count; i++) {
        const struct layer *layer = &scene->layers[wider->layers[i]];
        if (layer->on_face && touches_from_face(scene, layer, region))
            room[count++] = wider->layers[i];
    }
    return (struct stack){room, base, count};
}

void scene_paint(const struct scene *scene, int32_t layer, struct trace *trace) {
    const struct object *object = &scene->layers[layer].object;
    const struct ray *ray = &trace->ray;
    for (int a = 0; a < 3; a++)
        if ((a == ray->axis ? ray->to : ray->point[a]) < object->bounds.low[a] ||
            (a == ray->axis ? ray->from : ray->point[a]) > object->bounds.high[a])
            return;
    trace->layer = layer;
    object->shape->trace(object, trace);
}

// The borders of the strips, in rising order.
struct cuts {
    int count;
    double at[MOST_STRIPS + 1];
};

static bool add_cut(struct cuts *cuts, double at, double same) {
    int i = 0;
    while (i < cuts->count && cuts->at[i] < at - same)
        i++;
    if (i < cuts->count && cuts->at[i] <= at + same)
        return true;
    if (cuts->count > MOST_STRIPS)
        return false;
    memmove(&cuts->at[i + 1], &cuts->at[i], (size_t)(cuts->count - i) * sizeof cuts->at[0]);
    cuts->at[i] = at;
    cuts->count++;
    return true;
}

static void add_strip(struct places *places, const struct window *window, double from, double to,
                      int count) {
    const double step = (to - from) / count, per_length = 1 / (window->high - window->low);
    for (int i = 0; i < count; i++) {
        places->at[places->count] = from + (i + 0.5) * step;
        places->share[places->count++] = step * per_length;
    }
}

// What lies outside the domain is as the face is. A mere slack of it needs no ray of its own.
static void add_overhang(struct places *places, const struct window *window, double at,
                         double length, int nearest) {
    const double share = length / (window->high - window->low);
    if (share < 1e-4) {
        places->share[nearest] += share;
        return;
    }
    places->at[places->count] = at;
    places->share[places->count++] = share;
}

void scene_places(const struct scene *scene, const int32_t *layers, int32_t count, int axis,
                  const struct window *window, struct places *places) {
    const double low = window->inner_low, high = window->inner_high;
    struct cuts cuts = {2, {low, high}};
    double curved_low = INFINITY, curved_high = -INFINITY;
    bool fits = true;
    for (int32_t i = 0; fits && i < count; i++) {
        const struct object *object = &scene->layers[layers[i]].object;
        const double ends[2] = {object->bounds.low[axis], object->bounds.high[axis]};
        for (int end = 0; end < 2; end++)
            if (ends[end] > low && ends[end] < high)
                fits = fits && add_cut(&cuts, ends[end], 1e-10 * (high - low));
        if (object->shape != &box_shape) {
            curved_low = lesser(curved_low, ends[0]);
            curved_high = greater(curved_high, ends[1]);
        }
    }
    places->count = 0;
    if (!fits) // a crowd of small objects is sampled evenly
        add_strip(places, window, low, high, 2 * MOST_STRIPS);
    for (int i = 0; fits && i + 1 < cuts.count; i++) {
        const double middle = (cuts.at[i] + cuts.at[i + 1]) / 2;
        add_strip(places, window, cuts.at[i], cuts.at[i + 1],
                  middle > curved_low && middle < curved_high ? PLACES_PER_CURVED_STRIP : 1);
    }
    add_overhang(places, window, high, window->high - high, places->count - 1);
    add_overhang(places, window, low, low - window->low, 0);
}
