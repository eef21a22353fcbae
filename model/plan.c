#include "model/plan.h"

#include "model/advice.h"
#include "model/constants.h"
#include "model/material.h"
#include "model/monitors/monitor.h"
#include "model/read/text.h"
#include "model/shapes/object.h"
#include "model/sources/source.h"

#include <math.h>
#include <stdlib.h>

enum { FIXED_DISK_BYTES = 65536 };
// The plan is stored with its job, and sent with every status.
enum { MOST_ECHOED_CELLS = 5000 };

// c dt <= n / sqrt(1/dx^2 + 1/dy^2 + 1/dz^2). At an interface, E can feel the least eps while its
// neighbouring H feels the least mu, so n takes them from any two materials. No average is lower.
static double stability_limit(const struct job *job) {
    double least[2] = {INFINITY, INFINITY}, sum = 0;
    for (int64_t m = 0; m < job->material_count; m++)
        for (int c = 0; job->materials[m].used && c < COMPONENTS; c++)
            least[c / 3] = lesser(least[c / 3], job->materials[m].relative[c]);
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &job->grid.axes[a];
        if (!grid_is_invariant(axis))
            sum += pow(grid_width(axis, axis->narrowest_cell), -2);
    }
    return sqrt(lesser(1, least[0] * least[1]) / sum) / SPEED_OF_LIGHT;
}

static bool plan_steps(struct plan *plan, struct error *error) {
    const struct run *run = &plan->job.run;
    if (run->courant < 1e-6)
        return error_at(error, "invalid_job", "/run/courant",
                        "\"courant\" is %g; it must be at least 1e-6", run->courant);
    plan->dt = run->courant * stability_limit(&plan->job);
    // A duration that is a multiple of dt, but for rounding, takes no extra step.
    const double steps =
        run->steps ? (double)run->steps : ceil(run->duration / plan->dt * (1 - 1e-13));
    if (steps > LIMIT_STEPS)
        return error_at(error, "too_large", "/run/duration",
                        "a \"duration\" of %g seconds takes %.4g steps of %.4g s; the limit is %d. "
                        "Shorten it, or widen the smallest cell",
                        run->duration, steps, plan->dt, LIMIT_STEPS);
    plan->steps = (int64_t)steps;
    return true;
}

// No pole needs a shorter step. One that is faster than the step loses only its own resonance.
static bool check_pole(struct plan *plan, const struct material *material, int32_t index,
                       struct error *error) {
    const struct material_pole *pole = &material->poles[index];
    if (pole_rate(pole) * plan->dt <= 2 && pole_weight(pole, plan->dt) <= GREATEST_RELATIVE)
        return true;
    struct pointer path = {"/materials"};
    pointer_append(&path, material->name, 0);
    pointer_append(&path, "poles", 0);
    pointer_append(&path, NULL, (size_t)index);
    if (pole_weight(pole, plan->dt) > GREATEST_RELATIVE)
        return error_at(error, "invalid_job", path.text,
                        "this pole of \"%s\" makes eps exceed %g at every frequency that the grid "
                        "carries: check that it is in hertz and seconds, or use \"pec\"",
                        material->name, GREATEST_RELATIVE);
    warn(&plan->warnings, "fast_pole", path.text,
         "this pole of \"%s\" acts near %.3g Hz, too fast for the time step of %.3g s. The run is "
         "stable, and right at the frequencies that the grid resolves, where \"eps\", \"sigma\" or "
         "\"pec\" would do as well. To see the pole itself, use smaller cells",
         material->name, pole_rate(pole) / (2 * M_PI), plan->dt);
    return true;
}

static bool check_poles(struct plan *plan, struct error *error) {
    for (int64_t m = 0; m < plan->job.material_count; m++) {
        const struct material *material = &plan->job.materials[m];
        for (int32_t i = 0; material->used && i < material->pole_count; i++)
            if (!check_pole(plan, material, i, error))
                return false;
    }
    return true;
}

static int64_t steps_covering(const struct plan *plan, double seconds) {
    const double steps = ceil(seconds / plan->dt);
    return steps < 0x1p62 ? (int64_t)steps : INT64_MAX;
}

static void plan_transit(struct plan *plan) {
    const struct job *job = &plan->job;
    double index = 1, diagonal = 0;
    for (int64_t m = 0; m < job->material_count; m++)
        if (job->materials[m].used)
            index = greater(index, material_index(&job->materials[m], plan->band.centre));
    for (int a = 0; a < 3; a++)
        diagonal = hypot(diagonal, job->grid.axes[a].high - job->grid.axes[a].low);
    plan->transit_steps = steps_covering(plan, diagonal * index / SPEED_OF_LIGHT);
}

// The cells along an axis that an object's bounds reach, and how many of their two ends are an
// interface: one on a face of the domain is none, as the object runs on through the CPML.
static double cells_reached(const struct object *object, const struct grid *grid, int a,
                            int *ends) {
    const struct grid_axis *axis = &grid->axes[a];
    const double low = object->bounds.low[a], high = object->bounds.high[a];
    const bool touches[2] = {low - axis->low < axis->slack, axis->high - high < axis->slack};
    *ends = grid_is_invariant(axis) ? 0 : !touches[0] + !touches[1];
    return (double)(grid_cell_at(axis, high) - grid_cell_at(axis, low) + 1 +
                    touches[0] * axis->layers[0] + touches[1] * axis->layers[1]);
}

void plan_place(struct plan *plan, enum burden burden, const struct box *box, double amount) {
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &plan->job.grid.axes[a];
        const double cells = (double)grid_stored_cells(axis);
        const double from = (double)(axis->layers[0] + grid_cell_at(axis, box->low[a])) / cells;
        const double to = (double)(axis->layers[0] + grid_cell_at(axis, box->high[a]) + 1) / cells;
        // Only objects run on through the CPML.
        const bool runs_on = burden == BURDEN_INTERFACES || burden == BURDEN_POLES;
        density_add(&plan->density, burden, a,
                    runs_on && box->low[a] - axis->low < axis->slack ? 0 : from,
                    runs_on && axis->high - box->high[a] < axis->slack ? 1 : to, amount);
    }
}

static double area_over_bounds(const struct object *object) {
    const double bounds_area = box_area(&object->bounds);
    return bounds_area > 0 ? object->shape->area(object) / bounds_area : 1;
}

static double surface_in_cells(const struct object *object, const struct grid *grid) {
    double cells[3], surface = 0;
    int ends[3];
    for (int a = 0; a < 3; a++)
        cells[a] = cells_reached(object, grid, a, &ends[a]);
    for (int a = 0; a < 3; a++)
        surface += ends[a] * cells[(a + 1) % 3] * cells[(a + 2) % 3];
    return surface * area_over_bounds(object);
}

// A box, a cylinder and a ball fill as much of their bounds' volume as they have of their area.
static double volume_in_cells(const struct object *object, const struct grid *grid) {
    double volume = lesser(1, area_over_bounds(object));
    for (int a = 0, ends; a < 3; a++)
        volume *= cells_reached(object, grid, a, &ends);
    return volume;
}

static void plan_grid(struct plan *plan) {
    // A cell's components reach over 1.5 cells, and the cells on both sides differ from it.
    const double interface_thickness = 4;
    const struct job *job = &plan->job;
    double all_cells = 1, surface = 0;
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &job->grid.axes[a];
        plan->cells[a] = axis->layers[0] + axis->cells + axis->layers[1];
        plan->shape.cells[a] = grid_stored_cells(axis);
        plan->shape.layers[a][0] = axis->layers[0];
        plan->shape.layers[a][1] = axis->layers[1];
        plan->shape.periodic[a] = grid_is_periodic(axis);
        all_cells *= (double)plan->shape.cells[a];
    }
    for (int64_t i = 0; i < job->object_count; i++) {
        if (object_void_reason(&job->objects[i], &job->grid))
            continue;
        const double own = surface_in_cells(&job->objects[i], &job->grid);
        plan_place(plan, BURDEN_INTERFACES, &job->objects[i].bounds, own);
        surface += own;
    }
    plan->shape.interface_cells = (int64_t)lesser(interface_thickness * surface, all_cells);
    plan->shape.precision = job->run.precision;
    for (int64_t m = 0; m < job->material_count; m++)
        plan->shape.magnetic |= job->materials[m].used && material_is_magnetic(&job->materials[m]);
}

static void plan_pole_states(struct plan *plan) {
    const struct job *job = &plan->job;
    const int64_t *cells = plan->shape.cells;
    const double all_cells = (double)cells[0] * (double)cells[1] * (double)cells[2];
    double states = all_cells * material_pole_states(&job->materials[job->background]), most = 0;
    for (int a = 0; a < 3; a++)
        density_add(&plan->density, BURDEN_POLES, a, 0, 1, states);
    for (int64_t i = 0; i < job->object_count; i++) {
        const struct object *object = &job->objects[i];
        int32_t own = 0;
        for (int64_t m = 0; m < object->material_count; m++)
            own =
                (int32_t)size_max(own, material_pole_states(&job->materials[object->materials[m]]));
        if (own == 0 || object_void_reason(object, &job->grid))
            continue;
        const double added = own * volume_in_cells(object, &job->grid);
        plan_place(plan, BURDEN_POLES, &object->bounds, added);
        states += added;
    }
    for (int64_t m = 0; m < job->material_count; m++)
        most += job->materials[m].used ? material_pole_states(&job->materials[m]) : 0;
    plan->shape.pole_states = (int64_t)lesser(lesser(states, most * all_cells), 0x1p62);
}

static bool plan_job(struct plan *plan, size_t document_bytes, struct error *error) {
    if (!plan_steps(plan, error) || !check_poles(plan, error))
        return false;
    plan_grid(plan);
    plan_pole_states(plan);
    if (!plan_sources(plan, error))
        return false;
    plan_transit(plan);
    plan->disk_bytes =
        FIXED_DISK_BYTES + (int64_t)document_bytes; // the result file holds the input
    if (!plan_monitors(plan, error))
        return false;
    return advise(plan) || error_no_memory(error);
}

struct plan *plan_create(const char *text, size_t length, const char *files_folder,
                         struct error *error) {
    json_t *document = parse_document(text, length, error);
    return document ? plan_of_document(document, length, files_folder, error) : NULL;
}

struct plan *plan_of_document(json_t *document, size_t length, const char *files_folder,
                              struct error *error) {
    struct plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        json_decref(document);
        (void)error_no_memory(error);
        return NULL;
    }
    if (!job_read(document, files_folder, &plan->job, &plan->warnings, error) ||
        !plan_job(plan, length, error)) {
        plan_destroy(plan);
        return NULL;
    }
    return plan;
}

void plan_destroy(struct plan *plan) {
    if (plan)
        job_free(&plan->job);
    free(plan);
}

static json_t *triple(const double values[3]) {
    return json_pack("[f, f, f]", values[0], values[1], values[2]);
}

static json_t *pair(const int64_t values[2]) {
    return json_pack("[I, I]", (json_int_t)values[0], (json_int_t)values[1]);
}

// Only those of "auto", as the job itself tells all others.
static json_t *chosen_lines(const struct grid *grid) {
    json_t *axes = json_object();
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &grid->axes[a];
        if (!axis->automatic || axis->cells > MOST_ECHOED_CELLS)
            continue;
        json_t *lines = json_array();
        bool ok = json_object_set_new(axes, (char[]){axis_letter(a), '\0'}, lines) == 0;
        for (int64_t i = 0; ok && i <= axis->cells; i++)
            ok = json_array_append_new(lines, json_real(axis->lines[i])) == 0;
        if (!ok) {
            json_decref(axes);
            return NULL;
        }
    }
    return axes;
}

static json_t *snapshot_names(const struct job *job) {
    json_t *names = json_array();
    for (int64_t i = 0; i < job->monitor_count; i++) {
        if (job->monitors[i].type == &snapshot_monitor &&
            json_array_append_new(names, json_string(job->monitors[i].name)) != 0) {
            json_decref(names);
            return NULL;
        }
    }
    return names;
}

json_t *plan_to_json(const struct plan *plan) {
    double low[3], high[3], narrowest[3], widest[3], narrowest_at[3];
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &plan->job.grid.axes[a];
        low[a] = axis->low;
        high[a] = axis->high;
        narrowest[a] = grid_is_invariant(axis) ? 0 : grid_width(axis, axis->narrowest_cell);
        widest[a] = grid_is_invariant(axis) ? 0 : grid_width(axis, axis->widest_cell);
        narrowest_at[a] = grid_line(axis, axis->narrowest_cell);
    }
    const int64_t(*layers)[2] = plan->shape.layers;
    return json_pack("{s:o, s:f, s:I, s:i, s:f, s:s, s:{s:o, s:o}, s:{s:o, s:o}, s:[o, o, o],"
                     " s:{s:o, s:o}, s:o, s:o, s:I}",
                     "cells",
                     json_pack("[I, I, I]", (json_int_t)plan->cells[0], (json_int_t)plan->cells[1],
                               (json_int_t)plan->cells[2]),
                     "dt", plan->dt, "steps", (json_int_t)plan->steps, "runs",
                     job_run_count(&plan->job), "duration", (double)plan->steps * plan->dt,
                     "precision", plan->shape.precision == PRECISION_DOUBLE ? "double" : "single",
                     "domain", "min", triple(low), "max", triple(high), "cell_size", "min",
                     triple(narrowest), "max", triple(widest), "cpml_layers", pair(layers[0]),
                     pair(layers[1]), pair(layers[2]), "time_step_cell", "min",
                     triple(narrowest_at), "size", triple(narrowest), "lines",
                     chosen_lines(&plan->job.grid), "snapshots", snapshot_names(&plan->job),
                     "disk_bytes", (json_int_t)plan->disk_bytes);
}

json_t *plan_describe_log(const struct plan *plan) {
    json_t *monitors = json_array();
    for (int64_t i = 0; i < plan->job.monitor_count; i++) {
        const struct monitor *monitor = &plan->job.monitors[i];
        if (monitor->type->describe &&
            json_array_append_new(monitors, monitor->type->describe(monitor, &plan->job)) != 0) {
            json_decref(monitors);
            return NULL;
        }
    }
    return json_pack("{s:f, s:o}", "dt", plan->dt, "monitors", monitors);
}
