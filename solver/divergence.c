#include "solver/divergence.h"

#include "solver/survey.h"

#include <inttypes.h>
#include <stdio.h>

static void describe_place(const struct job *job, const struct hot_spot *spot, char *text,
                           size_t size) {
    double at[3];
    char layer[256] = "";
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &job->grid.axes[a];
        const int64_t cell = spot->cell[a] - axis->layers[0];
        const bool on_wall = cell == axis->cells && axis->faces[1] == FACE_PMC;
        at[a] = (on_wall ? axis->high : grid_centre(axis, cell)) / job->unit;
        const int side = cell >= 0;
        if (axis->layers[side] && (cell < 0 || cell >= axis->cells))
            (void)snprintf(layer, sizeof layer,
                           ", in the CPML beyond the %c%c face. A CPML can amplify the waves of a "
                           "structure that runs into it: end the structure before that face, or "
                           "give it some loss",
                           "xyz"[a], "-+"[side]);
    }
    (void)snprintf(text, size, "(%.6g, %.6g, %.6g) %s%s", at[0], at[1], at[2], job->unit_name,
                   *layer ? layer
                          : ". Check the materials there and what runs into the CPML, or lower "
                            "run.courant");
}

void divergence_describe(const struct plan *plan, struct engine *engine, const struct watch *watch,
                         struct error *error) {
    struct hot_spot spot;
    if (!survey_hot_spot(engine, plan->shape.cells, &spot, error))
        return;
    char place[512], finding[80] = "the largest field is near";
    describe_place(&plan->job, &spot, place, sizeof place);
    if (spot.broken_share > 0)
        (void)snprintf(finding, sizeof finding, "%.3g%% of the grid has overflowed, around",
                       100 * spot.broken_share);
    error_format(error, "diverged", "",
                 "the run diverged by step %" PRId64 " (t = %.4g s): %s; %s %s",
                 watch->checked_step, (double)watch->checked_step * plan->dt,
                 watch->verdict == WATCH_GROWING ? "its energy kept growing after the sources ended"
                                                 : "its energy is no longer finite",
                 finding, place);
}
