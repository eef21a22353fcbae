// Each edge pierces one face of the dual grid: the rectangle across its middle that reaches to the
// centres of the four cells around it. The edge is metal if metal is left on that face, after later
// objects have carved it. So a flat surface lands on the nearest grid plane, on either side.
//
// For curved surfaces only the cross through the face's middle counts, since its corners would
// fatten them. The cross's arms are the edge's links to its four neighbours of H, so no field can
// pass through metal, however thin. The cross alone would make a thick body act half a cell too
// large, so an edge that only juts out of one is left free.
#include "model/raster/metal.h"

#include "model/material.h"

#include <math.h>

// Metal that is wider than this many cells holds together without its centre line.
static const double widest_wire = 3;

struct query {
    const struct scene *scene;
    struct trace *trace;
    int axis;
    struct box face;   // it may reach beyond the domain
    struct box inside; // what stands for it in the domain
    double middle[3];
    int64_t index[3]; // as the grid counts its lines and cells
    // The metal in question, and the later layers that may carve it, the top one first.
    int32_t metal;
    int32_t *carvers;
    int32_t carver_count;
};

static double slack_along(const struct query *query, int axis) {
    return query->scene->job->grid.axes[axis].slack;
}

// Everything is one slack lower, so that a surface through the centres of cells goes to one side.
static void locate_face(struct query *query, const int64_t cell[3]) {
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &query->scene->job->grid.axes[a];
        const int64_t index = cell[a] - axis->layers[0];
        const double high = grid_centre(axis, index) - axis->slack;
        const bool is_point = a == query->axis || query->scene->invariant[a];
        const double low = is_point ? high : grid_centre(axis, index - 1) - axis->slack;
        const double first = query->scene->seen.low[a], last = query->scene->seen.high[a];
        const double inset = high < first || low > last ? 1.5 * axis->slack : 0;
        query->face.low[a] = low;
        query->face.high[a] = high;
        query->inside.low[a] = clamp(low, first + inset, last - inset);
        query->inside.high[a] = clamp(high, first + inset, last - inset);
        query->index[a] = index;
        query->middle[a] = a == query->axis ? query->inside.low[a] : grid_line(axis, index);
    }
}

// Where the metal has no thickness, only an object that reaches both sides of it can carve it.
static void choose_carvers(struct query *query, const struct stack *stack, int32_t position,
                           const struct box *part, const bool flat[3]) {
    query->carver_count = 0;
    for (int32_t i = 0; i < position; i++) {
        const struct layer *layer = &query->scene->layers[stack->layers[i]];
        bool carves = layer->object.material != MATERIAL_PEC && boxes_meet(&layer->bounds, part);
        for (int a = 0; carves && a < 3; a++)
            carves = !flat[a] || (layer->bounds.low[a] < part->low[a] - slack_along(query, a) &&
                                  layer->bounds.high[a] > part->high[a] + slack_along(query, a));
        if (carves)
            query->carvers[query->carver_count++] = stack->layers[i];
    }
}

// If `solid`, the ray is known to lie in the metal.
static bool metal_is_left(const struct query *query, const struct ray *ray, bool solid) {
    struct trace *trace = query->trace;
    trace_start(trace, ray, solid ? MATERIAL_PEC : MATERIAL_VACUUM, query->metal);
    if (!solid)
        scene_paint(query->scene, query->metal, trace);
    for (int32_t i = query->carver_count - 1; i >= 0; i--)
        scene_paint(query->scene, query->carvers[i], trace);
    for (int64_t i = 0; i < trace->count; i++)
        if (trace->pieces[i].material == MATERIAL_PEC &&
            trace_piece_end(trace, i) - trace->pieces[i].start.at >
                slack_along(query, ray->axis) / 8)
            return true;
    return false;
}

static bool point_is_left(const struct query *query, const double point[3], bool solid) {
    int axis = query->axis;
    while (query->scene->invariant[axis])
        axis = (axis + 1) % 3;
    const double reach = slack_along(query, axis) / 4;
    struct ray ray = {
        axis, {point[0], point[1], point[2]}, point[axis] - reach, point[axis] + reach};
    ray.point[axis] = 0;
    return metal_is_left(query, &ray, solid);
}

// A line passes from one cell of the dual grid to the next, so the edges whose faces it pierces
// form an unbroken chain.
static bool wire_claims(struct query *query, const struct stack *stack, int32_t position,
                        const struct wire *wire) {
    const int axis = query->axis;
    const double rise = wire->to[axis] - wire->from[axis];
    const double t = rise == 0 ? -1 : (query->middle[axis] - wire->from[axis]) / rise;
    if (t < 0 || t > 1)
        return false;
    const struct box *clip = &query->scene->layers[query->metal].clip;
    struct box point;
    bool flat[3];
    for (int a = 0; a < 3; a++) {
        const double x = wire->from[a] + t * (wire->to[a] - wire->from[a]);
        if (a != axis && (x < query->face.low[a] || x >= query->face.high[a]))
            return false;
        if (x < clip->low[a] - slack_along(query, a) || x > clip->high[a] + slack_along(query, a))
            return false;
        point.low[a] = point.high[a] = x;
        flat[a] = wire->to[a] == wire->from[a];
    }
    choose_carvers(query, stack, position, &point, flat);
    return point_is_left(query, point.low, true);
}

// The part of the face that lies within the metal's bounds.
static bool clip_face(const struct query *query, struct box *part, bool flat[3]) {
    const struct layer *layer = &query->scene->layers[query->metal];
    const struct box *bounds = &layer->bounds;
    for (int a = 0; a < 3; a++) {
        const double centre = layer->middle[a], slack = slack_along(query, a);
        if (layer->thin[a] && !(centre >= query->face.low[a] && centre < query->face.high[a]))
            return false;
        part->low[a] = greater(query->inside.low[a], bounds->low[a]);
        part->high[a] = lesser(query->inside.high[a], bounds->high[a]);
        if (box_extent(part, a) < -slack / 4)
            return false;
        const bool no_extent = box_extent(part, a) < slack / 4;
        if (no_extent)
            part->low[a] = part->high[a] = lesser(part->low[a], bounds->high[a]);
        // In the CPML the face itself has no extent, but the metal there has.
        flat[a] = no_extent && box_extent(&query->inside, a) > 0;
    }
    return true;
}

static bool all_are_rectilinear(const struct query *query) {
    const struct layer *layers = query->scene->layers;
    bool all = layers[query->metal].object.rectilinear;
    for (int32_t i = 0; all && i < query->carver_count; i++)
        all = layers[query->carvers[i]].object.rectilinear;
    return all;
}

static void choose_places(const struct query *query, const struct box *part, int axis,
                          struct places *places) {
    const struct layer *layer = &query->scene->layers[query->metal];
    const double low = part->low[axis], high = part->high[axis];
    if (high > low && all_are_rectilinear(query)) {
        const struct window window = {low, high, low, high};
        query->carvers[query->carver_count] = query->metal; // its own faces divide the window too
        scene_places(query->scene, query->carvers, query->carver_count + 1, axis, &window, places);
        return;
    }
    // One on each side of the grid plane, as a ray in it could run along a surface or a seam.
    const double slack = slack_along(query, axis), inset = lesser(slack / 4, (high - low) / 2);
    const double middle = layer->thin[axis] ? layer->middle[axis] : query->middle[axis];
    places->at[0] = clamp(middle - slack / 2, low + inset, high - inset);
    places->at[1] = clamp(middle + slack / 2, low + inset, high - inset);
    places->count = high > low ? 2 : 1;
}

// Whether the metal has only one surface within METAL_DEPTH_CELLS of the edge, along an arm.
static bool metal_is_thick(const struct query *query, const struct ray *arm) {
    const struct grid_axis *axis = &query->scene->job->grid.axes[arm->axis];
    struct ray ray = *arm;
    ray.from = grid_line(axis, query->index[arm->axis] - METAL_DEPTH_CELLS);
    ray.to = grid_line(axis, query->index[arm->axis] + METAL_DEPTH_CELLS);
    trace_start(query->trace, &ray, MATERIAL_VACUUM, query->metal);
    scene_paint_uncut(query->scene, query->metal, query->trace);
    return query->trace->count == 2;
}

// Whether the arm, which has just been traced, meets only the slanted surface of thick metal, and
// the edge's outer end is further from that surface than the arm is long, both measured along its
// normal. Where a later object is near, the metal may be thinner than its own shape.
static bool edge_juts_out(const struct query *query, const struct ray *arm) {
    const struct trace *trace = query->trace;
    if (trace->count != 2 || query->carver_count > 0 ||
        query->scene->layers[query->metal].object.flat)
        return false;
    const int along = arm->axis;
    const struct crossing *surface = &trace->pieces[1].start;
    const bool above = trace->pieces[1].material == MATERIAL_PEC;
    const double overlap =
        above ? query->face.high[along] - surface->at : surface->at - query->face.low[along];
    const struct grid_axis *axis = &query->scene->job->grid.axes[query->axis];
    const double length = grid_is_invariant(axis) ? 0 : grid_width(axis, query->index[query->axis]);
    return above == (surface->at > query->middle[along]) &&
           overlap * fabs(surface->normal[along]) <
               length / 2 * fabs(surface->normal[query->axis]) &&
           metal_is_thick(query, arm);
}

static bool body_claims(struct query *query, const struct stack *stack, int32_t position) {
    struct box part;
    bool flat[3];
    if (!clip_face(query, &part, flat))
        return false;
    choose_carvers(query, stack, position, &part, flat);
    const bool solid = query->scene->layers[query->metal].object.shape == &box_shape;
    bool is_point = true;
    for (int turn = 1; turn <= 2; turn++) {
        const int along = (query->axis + turn) % 3, across = 3 - query->axis - along;
        if (box_extent(&part, along) == 0)
            continue;
        is_point = false;
        struct places places;
        choose_places(query, &part, across, &places);
        struct ray ray = {along, {0}, part.low[along], part.high[along]};
        ray.point[query->axis] = part.low[query->axis];
        for (int i = 0; i < places.count; i++) {
            ray.point[across] = places.at[i];
            if (metal_is_left(query, &ray, solid) && !edge_juts_out(query, &ray))
                return true;
        }
    }
    return is_point && point_is_left(query, part.low, solid);
}

static bool layer_claims(struct query *query, const struct stack *stack, int32_t position) {
    const struct layer *layer = &query->scene->layers[query->metal];
    struct wire wire;
    if (object_wire(&layer->object, &wire)) {
        const double cells =
            2 * wire.radius / wire_cell_width(&wire, &query->scene->job->grid, query->middle);
        for (int a = 0; a < 3; a++) {
            wire.from[a] += layer->shift[a];
            wire.to[a] += layer->shift[a];
        }
        if (cells < widest_wire && wire_claims(query, stack, position, &wire))
            return true;
        if (cells < 1)
            return false;
    }
    return body_claims(query, stack, position);
}

bool edge_is_metal(const struct scene *scene, const struct stack *stack, const int64_t cell[3],
                   int axis, struct trace *trace, int32_t *room) {
    struct query query = {.scene = scene, .trace = trace, .axis = axis, .carvers = room};
    bool located = false;
    for (int32_t position = 0; position < stack->count; position++) {
        query.metal = stack->layers[position];
        if (scene->layers[query.metal].object.material != MATERIAL_PEC)
            continue;
        if (!located)
            locate_face(&query, cell);
        located = true;
        if (layer_claims(&query, stack, position)) {
            scene_mark_hit(scene, query.metal);
            return true;
        }
    }
    return false;
}
