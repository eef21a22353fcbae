// A box is its own bounds.
#include "model/shapes/object.h"

static bool read_box(const struct node *node, struct object *object) {
    return read_corners(node, &object->bounds);
}

static enum cover cover_box(const struct object *object, const struct box *region) {
    for (int a = 0; a < 3; a++)
        if (region->low[a] < object->bounds.low[a] || region->high[a] > object->bounds.high[a])
            return COVER_PART;
    return COVER_ALL;
}

static void trace_box(const struct object *object, struct trace *trace) {
    const int axis = trace->ray.axis;
    struct crossing entry = {.at = object->bounds.low[axis]};
    struct crossing exit = {.at = object->bounds.high[axis]};
    entry.normal[axis] = exit.normal[axis] = 1;
    trace_paint(trace, &entry, &exit, object->material);
}

static double area_of_box(const struct object *object) {
    return box_area(&object->bounds);
}

const struct shape_type box_shape = {
    .keys = KEYS("min", "max"),
    .read = read_box,
    .cover = cover_box,
    .trace = trace_box,
    .area = area_of_box,
};
