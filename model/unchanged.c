#include "model/unchanged.h"

#include "model/material.h"
#include "model/sources/plane_wave.h"

static bool has_cpml(const struct grid *grid) {
    for (int a = 0; a < 3; a++)
        if (grid->axes[a].faces[0] == FACE_CPML || grid->axes[a].faces[1] == FACE_CPML)
            return true;
    return false;
}

static bool has_auto_lines(const struct grid *grid) {
    return grid->axes[0].automatic || grid->axes[1].automatic || grid->axes[2].automatic;
}

const char *change_since_first_release(const struct setup *setup) {
    const struct job *job = &setup->plan->job;
    if (has_cpml(&job->grid))
        return "the CPML has changed since";
    if (has_auto_lines(&job->grid))
        return "the auto grid has changed since";
    if (job->materials[MATERIAL_PEC].used)
        return "the shapes of metal have changed since";
    if (setup->has_special_weights)
        return "currents, and the fields beside interfaces, are weighed otherwise now";
    const struct source *wave = job_plane_wave(job);
    for (int a = 0; wave && a < 3; a++)
        if (job->grid.axes[a].lines)
            return "plane waves on graded cells have changed since";
    return NULL;
}
