#include "model/advice.h"

#include "model/constants.h"
#include "model/material.h"
#include "model/monitors/monitor.h"
#include "model/shapes/object.h"
#include "model/sources/source.h"

#include <math.h>
#include <stdio.h>

static const double least_cells_per_wavelength = 10;
// A chain of pec edges acts as a round wire of about this radius, in cells.
static const double edge_radius = 0.2;
// Metal that moves less than this share of a cell was meant to be on the grid.
static const double negligible_move = 1e-3;

static void advise_on_sources(struct plan *plan) {
    const struct job *job = &plan->job;
    if (job->source_count == 0)
        warn(&plan->warnings, "no_sources", "/sources",
             "the job has no sources, so every field stays zero");
    if (job->monitor_count == 0)
        warn(&plan->warnings, "no_monitors", "/monitors",
             "the job has no monitors, so it records nothing");
    if (job->run.decay > 0 && plan->source_steps >= plan->steps)
        warn(&plan->warnings, "decay_unused", "/run/decay",
             "\"decay\" cannot stop this run, because a source is still on at its last step");
}

static void keep_coarser(struct resolution *worst, const struct material *material,
                         double frequency, double cell) {
    const double per_wavelength = frequency * material_index(material, frequency) * cell;
    if (per_wavelength * worst->cells_per_wavelength > SPEED_OF_LIGHT)
        *worst = (struct resolution){SPEED_OF_LIGHT / per_wavelength, cell, material};
}

// An object is judged by the cells at its ends and its centre.
static double widest_cell_in(const struct grid *grid, const struct box *box) {
    double widest = 0;
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &grid->axes[a];
        const double places[] = {box->low[a], box_centre(box, a), box->high[a] - 2 * axis->slack};
        for (size_t i = 0; !grid_is_invariant(axis) && i < COUNT_OF(places); i++)
            widest = greater(widest, grid_width_at(axis, places[i]));
    }
    return widest;
}

struct resolution coarsest_resolution(const struct plan *plan, double frequency) {
    const struct job *job = &plan->job;
    struct resolution worst = {.cells_per_wavelength = least_cells_per_wavelength};
    for (int a = 0; a < 3; a++)
        if (!grid_is_invariant(&job->grid.axes[a]))
            keep_coarser(&worst, &job->materials[job->background], frequency,
                         grid_width(&job->grid.axes[a], job->grid.axes[a].widest_cell));
    for (int64_t i = 0; i < job->object_count; i++) {
        const struct object *object = &job->objects[i];
        if (object_void_reason(object, &job->grid))
            continue;
        const double cell = widest_cell_in(&job->grid, &object->bounds);
        for (int64_t m = 0; m < object->material_count; m++)
            keep_coarser(&worst, &job->materials[object->materials[m]], frequency, cell);
    }
    return worst;
}

// A spectral monitor judges the grid at its own frequencies.
static bool records_whole_band(const struct job *job) {
    for (int64_t i = 0; i < job->monitor_count; i++)
        if (!job->monitors[i].type->spectral)
            return true;
    return job->monitor_count == 0;
}

static void advise_on_resolution(struct plan *plan) {
    const struct job *job = &plan->job;
    const struct resolution worst = coarsest_resolution(plan, plan->band.high);
    if (worst.material && job->source_count > 0 && records_whole_band(job))
        warn(&plan->warnings, "coarse_grid", "/grid",
             "the sources reach %.3g Hz, where a wavelength in \"%s\" spans only %.2g cells: use "
             "cells of %.3g %s or less there, or a lower frequency",
             plan->band.high, worst.material->name, worst.cells_per_wavelength,
             worst.cell * worst.cells_per_wavelength / least_cells_per_wavelength / job->unit,
             job->unit_name);
}

// Where metal at a coordinate ends up, if that is elsewhere.
static bool moves_to(const struct grid_axis *axis, double x, double *line) {
    *line = grid_line(axis, grid_nearest_line(axis, x));
    return x > axis->low && x < axis->high &&
           fabs(*line - x) > negligible_move * grid_width_at(axis, x);
}

static void advise_on_faces(struct plan *plan, int64_t index, const bool thin[3]) {
    const struct job *job = &plan->job;
    const struct box *bounds = &job->objects[index].bounds;
    for (int face = 0; face < 6; face++) {
        const int a = face / 2;
        const double x = face % 2 ? bounds->high[a] : bounds->low[a];
        double line;
        if (thin[a] || !moves_to(&job->grid.axes[a], x, &line))
            continue;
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
    else if (object->shape->wire && object->shape->wire(object, &wire) &&
             2 * wire.radius < wire_cell_width(&wire, grid, centre))
        advise_on_wire(plan, index, wire_cell_width(&wire, grid, centre));
    else if (thin_count == 1)
        advise_on_sheet(plan, index, thin[1] + 2 * thin[2]);
    if (object->shape == &box_shape)
        advise_on_faces(plan, index, thin);
}

void advise(struct plan *plan) {
    const struct job *job = &plan->job;
    advise_on_resolution(plan);
    advise_on_sources(plan);
    for (int64_t i = 0; i < job->object_count; i++) {
        const char *reason = object_void_reason(&job->objects[i], &job->grid);
        if (reason) {
            const struct object_label label = object_label(job, i);
            warn(&plan->warnings, "object_vanished", label.path, "%s has no effect, because it %s",
                 label.name, reason);
        } else if (job->objects[i].material == MATERIAL_PEC) {
            advise_on_metal(plan, i);
        }
    }
}
