#include "model/setup.h"

#include "model/assemble/assembly.h"
#include "model/assemble/axes.h"
#include "model/constants.h"
#include "model/monitors/monitor.h"
#include "model/raster/raster.h"
#include "model/sources/source.h"

#include <math.h>
#include <stdlib.h>

static bool assemble_sources_and_monitors(struct setup *setup, struct error *error) {
    const struct job *job = &setup->plan->job;
    struct assembly assembly = {.setup = setup, .error = error};
    bool ok = true;
    for (int64_t i = 0; ok && i < job->source_count; i++)
        ok = job->sources[i].type->assemble(&job->sources[i], &assembly);
    for (int64_t i = 0; ok && i < job->monitor_count; i++)
        ok = job->monitors[i].type->assemble(&job->monitors[i], &assembly);
    key_table_free(&assembly.signal_numbers);
    return ok;
}

// The drives are assembled in V/m. The strongest becomes the unit of the fields.
static void choose_field_unit(struct setup *setup) {
    struct problem *problem = &setup->problem;
    double unit = 0;
    for (int64_t i = 0; i < problem->drive_count; i++)
        unit = greater(unit, fabs(problem->drives[i].weight));
    if (unit == 0)
        unit = 1;
    for (int64_t i = 0; i < problem->drive_count; i++)
        problem->drives[i].weight /= unit;
    for (int c = 0; c < COMPONENTS; c++)
        setup->field_scale[c] = is_electric(c) ? unit : unit / IMPEDANCE_0;
    setup->energy_scale = EPSILON_0 / 2 * pow(SPEED_OF_LIGHT * setup->plan->dt, 3) * unit * unit;
}

struct setup *setup_create(const struct plan *plan, struct error *error) {
    struct setup *setup = calloc(1, sizeof *setup);
    if (!setup) {
        (void)error_no_memory(error);
        return NULL;
    }
    setup->plan = plan;
    setup->problem.precision = plan->job.run.precision;
    if (!rasterise(plan, &setup->problem, &setup->warnings, error) ||
        !assemble_axes(plan, &setup->problem, error) ||
        !assemble_sources_and_monitors(setup, error)) {
        setup_destroy(setup);
        return NULL;
    }
    choose_field_unit(setup);
    return setup;
}

void setup_release_problem(struct setup *setup) {
    struct problem *problem = &setup->problem;
    free_axes(problem);
    free(problem->class_of);
    free(problem->classes);
    free(problem->drives);
    free(problem->taps);
    problem->class_of = NULL;
    problem->classes = NULL;
    problem->drives = NULL;
    problem->taps = NULL;
}

void setup_destroy(struct setup *setup) {
    if (!setup)
        return;
    setup_release_problem(setup);
    free(setup->probes);
    free(setup->signals);
    free(setup);
}

void setup_signals(struct setup *setup, int64_t first_step, int64_t steps, double *signals) {
    for (int64_t step = first_step; step < first_step + steps; step++) {
        for (int64_t i = 0; i < setup->problem.signal_count; i++) {
            const struct signal *signal = &setup->signals[i];
            *signals++ =
                waveform_value(signal->waveform, ((double)step + signal->delay) * setup->plan->dt);
        }
    }
}
