#include "model/shapes/advice.h"

#include "model/constants.h"
#include "model/material.h"

#include <complex.h>
#include <math.h>

// A chain of pec edges acts as a round wire of about this radius, in cells.
static const double edge_radius = 0.2;
// Metal that moves less than this share of a cell was meant to be on the grid.
static const double negligible_move = 1e-3;
// An object that ends within half a wavelength of the CPML was most likely meant to reach it, if
// the gap is under this many cells or this share of its length. A wider gap does no harm.
static const double least_gap_cells = 2, least_gap_share = 0.1;
// The tangent of the angle from which a surface enters the CPML askew.
static const double least_slant = 0.05;
enum { RAYS_ACROSS_FACE = 15 };

// Where metal at a coordinate ends up, if that is elsewhere.
static bool moves_to(const struct grid_axis *axis, double x, double *line) {
    *line = grid_line(axis, grid_nearest_line(axis, x));
    return x > axis->low && x < axis->high &&
           fabs(*line - x) > negligible_move * grid_width_at(axis, x);
}

static void advise_on_faces(struct plan *plan, int64_t index, const bool thin[3]) {
    const struct job *job = &plan->job;
    const struct object *object = &job->objects[index];
    const bool is_sheet = thin[0] + thin[1] + thin[2] == 1;
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &job->grid.axes[a];
        const struct planes *planes = &object->planes[a];
        // An automatic grid puts its line beside a sheet's edge on purpose.
        if (thin[a] || (is_sheet && axis->automatic))
            continue;
        int64_t i = 0;
        double line = 0;
        while (i < planes->count && !moves_to(axis, planes->at[i], &line))
            i++;
        if (i == planes->count)
            continue;
        const double x = planes->at[i];
        const struct object_label label = object_label(job, index);
        warn(&plan->warnings, "metal_moved", label.path,
             "%s is pec, so its faces move to the nearest grid planes: the one at %c = %.6g moves "
             "to %.6g %s. Put grid lines on its faces to keep its size",
             label.name, axis_letter(a), x / job->unit, line / job->unit, job->unit_name);
        return;
    }
}

static void advise_on_sheet(struct plan *plan, int64_t index, int normal) {
    const struct job *job = &plan->job;
    const struct box *bounds = &job->objects[index].bounds;
    const struct grid_axis *axis = &job->grid.axes[normal];
    double line;
    if (!moves_to(axis, box_centre(bounds, normal), &line) &&
        box_extent(bounds, normal) < axis->slack)
        return;
    const struct object_label label = object_label(job, index);
    warn(&plan->warnings, "metal_sheet", label.path,
         "%s is thinner than a cell, so it becomes a sheet on the nearest grid plane: its middle "
         "goes from %c = %.6g to %.6g %s. To choose the place, give it no thickness and put a grid "
         "line there",
         label.name, axis_letter(normal), box_centre(bounds, normal) / job->unit, line / job->unit,
         job->unit_name);
}

static void advise_on_wire(struct plan *plan, int64_t index, double cell) {
    const struct job *job = &plan->job;
    const struct object_label label = object_label(job, index);
    warn(&plan->warnings, "metal_wire", label.path,
         "%s is thinner than a cell, so it becomes a wire along the nearest grid edges, with an "
         "effective radius of about %.3g %s (%g cell). For another radius, change the cells",
         label.name, edge_radius * cell / job->unit, job->unit_name, edge_radius);
}

static void advise_on_metal(struct plan *plan, int64_t index) {
    const struct grid *grid = &plan->job.grid;
    const struct object *object = &plan->job.objects[index];
    bool thin[3];
    const int thin_count = object_thin_axes(object, grid, thin);
    double centre[3], thin_cell_area = 1;
    for (int a = 0; a < 3; a++) {
        centre[a] = box_centre(&object->bounds, a);
        thin_cell_area *= thin[a] ? grid_width_at(&grid->axes[a], centre[a]) : 1;
    }
    struct wire wire;
    if (thin_count == 2)
        advise_on_wire(plan, index, sqrt(thin_cell_area));
    else if (object_wire(object, &wire) && 2 * wire.radius < wire_cell_width(&wire, grid, centre))
        advise_on_wire(plan, index, wire_cell_width(&wire, grid, centre));
    else if (thin_count == 1)
        advise_on_sheet(plan, index, thin[1] + 2 * thin[2]);
    if (object->shape != &cylinder_shape)
        advise_on_faces(plan, index, thin);
}

// The least share of a good conductor makes a sample's whole average conduct, which on a curved
// surface fattens the body.
static void advise_on_conductor(struct plan *plan, const struct object *object) {
    const struct job *job = &plan->job;
    const struct material *material = &job->materials[object->material];
    const double frequency = plan->band.centre;
    bool is_curved = false;
    double cell = 0;
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &job->grid.axes[a];
        if (grid_is_invariant(axis))
            continue;
        is_curved |= !object->rectilinear && object->planes[a].count == 0;
        cell = greater(cell, grid_width_at(axis, box_centre(&object->bounds, a)));
    }
    if (!is_curved || job->source_count == 0 || material_index(material, frequency) > 0)
        return;
    const double extinction = fabs(cimag(csqrt(material_response(material, EX, frequency))));
    const double skin_depth = SPEED_OF_LIGHT / (2 * M_PI * frequency * extinction);
    if (skin_depth > cell)
        return;
    const struct object_label label = object_label(job, object->index);
    warn(&plan->warnings, "curved_conductor", label.path,
         "%s is curved or slanted, and the skin depth of \"%s\" is only %.2g cells, so it acts up "
         "to "
         "a cell too large and its loss is wrong. Make it \"pec\"",
         label.name, material->name, skin_depth / cell);
}

// Faces are numbered x-, x+, y-, ... The gap is negative for an object that passes through.
static double gap_to_face(const struct object *object, int face) {
    const struct grid_axis *axis = &object->job->grid.axes[face / 2];
    return face % 2 ? axis->high - object->bounds.high[face / 2]
                    : object->bounds.low[face / 2] - axis->low;
}

// A mesh is put on a face that it misses only by the rounding of its file.
static bool reaches_face(const struct object *object, int face) {
    const struct grid_axis *axis = &object->job->grid.axes[face / 2];
    const double rounding = object->shape == &mesh_shape ? 1e-6 * (axis->high - axis->low) : 0;
    return gap_to_face(object, face) <= axis->slack + rounding;
}

static void advise_on_gaps(const struct plan *plan, const struct object *object,
                           struct warnings *warnings) {
    const struct job *job = &plan->job;
    for (int face = 0; face < 6; face++) {
        const struct grid_axis *axis = &job->grid.axes[face / 2];
        const double gap = gap_to_face(object, face);
        const double cell = grid_width(axis, face % 2 ? axis->cells - 1 : 0);
        const double length = lesser(box_extent(&object->bounds, face / 2), axis->high - axis->low);
        const double least_gap = greater(least_gap_cells * cell, least_gap_share * length);
        if (axis->faces[face % 2] != FACE_CPML || reaches_face(object, face) ||
            gap > lesser(least_gap, SPEED_OF_LIGHT / plan->band.high / 2) - axis->slack)
            continue;
        const struct object_label label = object_label(job, object->index);
        warn(warnings, "near_cpml", label.path,
             "%s ends only %.3g %s before the %c%c face, so it does not continue through the CPML, "
             "which also disturbs its near field. Extend it to the face, or enlarge the domain",
             label.name, gap / job->unit, job->unit_name, axis_letter(face / 2), "-+"[face % 2]);
        return;
    }
}

static bool is_askew(const struct object *object, int axis, const struct trace *trace) {
    for (int64_t i = 1; i < trace->count; i++) {
        const double *normal = trace->pieces[i].start.normal;
        double across = 0;
        for (int a = 0; a < 3; a++)
            if (a != axis && !grid_is_invariant(&object->job->grid.axes[a]))
                across = hypot(across, normal[a]);
        if (fabs(normal[axis]) > least_slant * across)
            return true;
    }
    return false;
}

// Sends rays along one axis, just inside a face, and looks at the surfaces that they cross.
static bool rays_find_slant(const struct object *object, int face, int along, struct trace *trace) {
    const struct grid_axis *axes = object->job->grid.axes;
    const int normal = face / 2, across = 3 - normal - along;
    const double low = greater(axes[across].low, object->bounds.low[across]);
    const double high = lesser(axes[across].high, object->bounds.high[across]);
    const bool single = grid_is_invariant(&axes[across]);
    struct ray ray = {
        along, {0}, axes[along].low + axes[along].slack, axes[along].high - axes[along].slack};
    ray.point[normal] =
        face % 2 ? axes[normal].high - axes[normal].slack : axes[normal].low + axes[normal].slack;
    for (int i = 0; i < (single ? 1 : RAYS_ACROSS_FACE); i++) {
        ray.point[across] =
            single ? object_cut(object, across) : low + (high - low) * (i + 0.5) / RAYS_ACROSS_FACE;
        trace_start(trace, &ray, COVER_NONE, 0);
        object->shape->trace(object, trace);
        if (is_askew(object, normal, trace))
            return true;
    }
    return false;
}

static bool enters_askew(const struct object *object, int face, struct trace *trace) {
    const struct grid_axis *axes = object->job->grid.axes;
    const int normal = face / 2;
    struct wire wire;
    if (object_wire(object, &wire)) {
        const double rise = fabs(wire.to[normal] - wire.from[normal]);
        const double drift = hypot(wire.to[(normal + 1) % 3] - wire.from[(normal + 1) % 3],
                                   wire.to[(normal + 2) % 3] - wire.from[(normal + 2) % 3]);
        if (rise > axes[normal].slack && drift > least_slant * rise &&
            2 * wire.radius < grid_width(&axes[normal], 0))
            return true;
    }
    for (int along = 0; along < 3; along++)
        if (along != normal && !grid_is_invariant(&axes[along]) &&
            rays_find_slant(object, face, along, trace))
            return true;
    return false;
}

static bool advise_on_slant(const struct object *object, struct warnings *warnings) {
    struct trace trace = {0};
    for (int face = 0; !object->rectilinear && face < 6; face++) {
        if (object->job->grid.axes[face / 2].faces[face % 2] != FACE_CPML ||
            !reaches_face(object, face) || !enters_askew(object, face, &trace))
            continue;
        const struct object_label label = object_label(object->job, object->index);
        warn(warnings, "slanted_into_cpml", label.path,
             "%s meets the %c%c face at an angle. Its section there continues straight through the "
             "CPML, and that kink reflects. Let it meet the face squarely, or enlarge the domain",
             label.name, axis_letter(face / 2), "-+"[face % 2]);
        break;
    }
    trace_free(&trace);
    return !trace.out_of_memory;
}

// `reached` tells for each face whether any object reaches it without reaching the opposite one.
static void advise_on_seams(struct plan *plan, const struct object *object, const bool reached[6]) {
    for (int face = 0; !object->loose_bounds && face < 6; face++) {
        const struct grid_axis *axis = &plan->job.grid.axes[face / 2];
        const int opposite = face % 2 ? face - 1 : face + 1;
        if (!grid_is_periodic(axis) || reached[opposite] || reaches_face(object, opposite) ||
            gap_to_face(object, face) > -negligible_move * grid_width(axis, 0))
            continue;
        const struct object_label label = object_label(&plan->job, object->index);
        warn(&plan->warnings, "periodic_cut", label.path,
             "%s is cut off at the periodic %c%c face, and does not come back in at the opposite "
             "one. To keep that part, list the object again, moved by one period",
             label.name, axis_letter(face / 2), "-+"[face % 2]);
        return;
    }
}

static bool advise_if_void(struct plan *plan, const struct object *object) {
    const char *reason = object_void_reason(object, &plan->job.grid);
    if (!reason && object_is_speck(object, &plan->job.grid))
        reason = "is pec, and too small to cover an edge of the grid: refine the grid there";
    if (reason) {
        const struct object_label label = object_label(&plan->job, object->index);
        warn(&plan->warnings, "object_vanished", label.path, "%s has no effect, because it %s",
             label.name, reason);
    }
    return reason != NULL;
}

bool advise_on_objects(struct plan *plan) {
    const struct job *job = &plan->job;
    bool reached[6] = {0};
    for (int64_t i = 0; i < job->object_count; i++)
        for (int face = 0; face < 6; face++)
            reached[face] |= reaches_face(&job->objects[i], face) &&
                             !reaches_face(&job->objects[i], face % 2 ? face - 1 : face + 1);
    for (int64_t i = 0; i < job->object_count; i++) {
        const struct object *object = &job->objects[i];
        if (object->shape->advise)
            object->shape->advise(object, &plan->warnings);
        if (advise_if_void(plan, object))
            continue;
        if (object->material == MATERIAL_PEC)
            advise_on_metal(plan, i);
        else
            advise_on_conductor(plan, object);
        if (!object->loose_bounds)
            advise_on_gaps(plan, object, &plan->warnings);
        advise_on_seams(plan, object, reached);
        if (!object->shape->load && !advise_on_slant(object, &plan->warnings))
            return false;
    }
    return true;
}

bool advise_on_loaded(const struct plan *plan, const struct object *object,
                      struct warnings *warnings) {
    if (object->loose_bounds)
        advise_on_gaps(plan, object, warnings);
    return advise_on_slant(object, warnings);
}
