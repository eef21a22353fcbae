#include "model/shapes/advice.h"

#include "model/constants.h"
#include "model/material.h"
#include "model/shapes/faces.h"

#include <complex.h>
#include <math.h>

// A chain of pec edges acts as a round wire of about this radius, in cells.
static const double edge_radius = 0.2;
// Metal that moves less than this share of a cell was meant to be on the grid.
static const double negligible_move = 1e-3;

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

// `reached` tells for each face whether any object reaches it without reaching the opposite one.
static void advise_on_seams(struct plan *plan, const struct object *object, const bool reached[6]) {
    for (int face = 0; !object->loose_bounds && face < 6; face++) {
        const struct grid_axis *axis = &plan->job.grid.axes[face / 2];
        const int opposite = face % 2 ? face - 1 : face + 1;
        if (!grid_is_periodic(axis) || reached[opposite] || object_reaches_face(object, opposite) ||
            object_gap_to_face(object, face) > -negligible_move * grid_width(axis, 0))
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
            reached[face] |= object_reaches_face(&job->objects[i], face) &&
                             !object_reaches_face(&job->objects[i], face % 2 ? face - 1 : face + 1);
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
        advise_on_seams(plan, object, reached);
    }
    return advise_on_open_faces(plan);
}
