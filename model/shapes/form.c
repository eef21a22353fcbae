#include "model/shapes/form.h"

#include <math.h>

// In cells. A thicker rod holds a node wherever it lies, so cut cells can take over.
static const double thickest_wire = 0.75;

static double extent_in_cells(const struct object *object, int a) {
    const struct grid_axis *axis = &object->job->grid.axes[a];
    if (grid_is_invariant(axis))
        return INFINITY;
    return box_extent(&object->bounds, a) / grid_width_at(axis, box_centre(&object->bounds, a));
}

static bool is_thin(double cells) {
    return cells < 1 - 1e-6;
}

// The narrowest cell across a wire, at its middle. 0 if an invariant axis cuts it short.
static double cell_across(const struct wire *wire, const struct grid *grid) {
    double along[3], width = INFINITY;
    for (int a = 0; a < 3; a++)
        along[a] = wire->to[a] - wire->from[a];
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &grid->axes[a];
        if (along[a] * along[a] >= 0.98 * dot(along, along))
            continue;
        if (grid_is_invariant(axis))
            return 0;
        width = lesser(width, grid_width_at(axis, (wire->from[a] + wire->to[a]) / 2));
    }
    return width * (1 - 1e-6);
}

static bool is_drawn_as_wire(const struct object *object, struct wire *wire) {
    if (!object->shape->wire || !object->shape->wire(object, wire))
        return false;
    const double cell = cell_across(wire, &object->job->grid);
    return object->shape == &cylinder_shape ? wire->radius < thickest_wire * cell
                                            : wire->width < cell;
}

static struct wire wire_of_bounds(const struct box *bounds, int along) {
    struct wire wire =
        wire_of_bar(box_extent(bounds, (along + 1) % 3), box_extent(bounds, (along + 2) % 3));
    for (int a = 0; a < 3; a++) {
        wire.from[a] = a == along ? bounds->low[a] : box_centre(bounds, a);
        wire.to[a] = a == along ? bounds->high[a] : box_centre(bounds, a);
    }
    return wire;
}

// A short wire that joins two nodes, as a via does, still counts. So does one that others may
// continue.
static bool is_speck(const struct object *object, const struct wire *wire) {
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &object->job->grid.axes[a];
        const double low = lesser(wire->from[a], wire->to[a]);
        const double high = greater(wire->from[a], wire->to[a]);
        const bool reaches_cpml =
            high > low && ((axis->layers[0] > 0 && low < axis->low + axis->slack) ||
                           (axis->layers[1] > 0 && high > axis->high - axis->slack));
        if (!is_thin(extent_in_cells(object, a)) || reaches_cpml ||
            grid_nearest_line(axis, low) != grid_nearest_line(axis, high))
            return false;
    }
    return true;
}

// Whether its outline is the same at every height.
static bool is_plate(const struct object *object, int normal) {
    const double pitch = object->pitch[normal];
    struct wire rod;
    if (object->shape == &cylinder_shape && object->shape->wire(object, &rod))
        return false;
    return object->planes[normal].count >= 1 && object->planes[normal].count <= 2 &&
           (pitch == 0 || 1.5 * pitch > box_extent(&object->bounds, normal));
}

struct form metal_form(const struct object *object) {
    struct form form = {.kind = FORM_WIRE};
    if (is_drawn_as_wire(object, &form.wire))
        return form;
    double cells[3];
    int thin_count = 0, longest = 0;
    for (int a = 0; a < 3; a++) {
        cells[a] = extent_in_cells(object, a);
        thin_count += is_thin(cells[a]);
        form.normal = is_thin(cells[a]) ? a : form.normal;
        longest = cells[a] > cells[longest] + 1e-6 ? a : longest;
    }
    if (thin_count >= 2) {
        form.wire = wire_of_bounds(&object->bounds, longest);
        form.kind = is_speck(object, &form.wire) ? FORM_SPECK : FORM_WIRE;
    } else {
        form.kind = thin_count == 1 && is_plate(object, form.normal) ? FORM_SHEET : FORM_BODY;
    }
    return form;
}
