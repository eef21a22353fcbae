#include "model/metal/metal.h"

#include "model/metal/stability.h"
#include "model/metal/survey.h"
#include "model/metal/wires.h"

#include <stdlib.h>

// The square of an edge's own resonant frequency, as a share of a plain edge's.
static const double slowest_edge = 0.3;

// A face in metal has no field, so its edges may have none either.
static bool close_buried_faces(struct cut_map *map, const int64_t cell[3], void *context) {
    struct metal *metal = context;
    for (int side = 0; side < 12; side++) {
        const int w = side / 4, u = (w + 1 + side / 2 % 2) % 3, a = 3 - w - u;
        const struct cut *cut = &cut_map_get(map, cell)->cut;
        int offset[3] = {0};
        int64_t at[3];
        offset[u] = side % 2;
        metal->stretches |= cut->stretch[w][side % 2] != 0;
        if (cut->open[HX + w] > 0 || !cut_map_step(map, cell, offset, at) ||
            cut_map_get(map, at)->cut.open[a] == 0)
            continue;
        struct cut_record *record = cut_map_edit(map, at);
        if (!record)
            return false;
        record->cut.open[a] = record->cut.acting[a] = 0;
    }
    return true;
}

// At a sharp tip or on a slim rod, an edge can be all but buried while its faces are wide open. Its
// capacitance, which is that of a whole plate at so small a gap, would ring with them in the band.
static bool limit_capacitances(struct cut_map *map, const int64_t cell[3], void *context) {
    (void)context;
    struct cut_record *record = cut_map_edit(map, cell);
    for (int a = 0; record && a < 3; a++) {
        double load = 0, plain = 0;
        for (int side = 0; side < 4 && record->cut.acting[a] > 0; side++) {
            const int u = (a + 1 + side / 2) % 3;
            const struct grid_axis *axis = &map->scene->job->grid.axes[u];
            int offset[3] = {0};
            int64_t at[3];
            offset[u] = side % 2 - 1;
            if (grid_is_invariant(axis) || !cut_map_step(map, cell, offset, at))
                continue;
            const double weight = pow(grid_width(axis, at[u] - axis->layers[0]), -2);
            const double face = record_factor(cut_map_get(map, at), HX + 3 - a - u);
            load += face > 0 ? weight / face : INFINITY;
            plain += weight;
        }
        const double ringing = plain > 0 ? record_factor(record, a) * load / plain : 1;
        if (ringing < slowest_edge)
            record->cut.acting[a] *= (float)(slowest_edge / ringing);
    }
    return record != NULL;
}

static void warn_of_joined(const struct job *job, const double *joined, struct warnings *warnings) {
    for (int64_t i = 0; i < job->object_count; i++) {
        if (joined[i] == 0)
            continue;
        const struct object_label label = object_label(job, i);
        warn(warnings, "gap_closed", label.path,
             "%s is so close to %s that both sheets lie on one grid plane, which joins them. Use "
             "cells no wider than their gap, or an \"auto\" grid",
             label.name, object_label(job, (int64_t)joined[i] - 1).name);
    }
}

static bool has_metal(const struct scene *scene) {
    for (int32_t i = 0; i < scene->layer_count; i++)
        if (layer_is_metal(&scene->layers[i]))
            return true;
    return false;
}

bool metal_build(struct metal *metal, const struct scene *scene, const struct plan *plan,
                 const struct peers *peers, struct warnings *warnings, struct error *error) {
    if (!has_metal(scene))
        return true;
    struct cut_map *map = &metal->map;
    double *joined = calloc((size_t)scene->job->object_count + 1, sizeof *joined);
    const bool built = joined && cut_map_init(map, scene, &peers->subdomain) &&
                       survey_metal(map, joined) && cut_map_each(map, close_buried_faces, metal) &&
                       lay_wires(map) && cut_map_each(map, limit_capacitances, NULL) &&
                       add_skins(map, &metal->skins) && make_stable(map, plan);
    const bool ok =
        built ? peers_pool(peers, joined, scene->job->object_count, error) : error_no_memory(error);
    if (ok)
        warn_of_joined(scene->job, joined, warnings);
    free(joined);
    return ok;
}

void metal_free(struct metal *metal) {
    cut_map_free(&metal->map);
    skins_free(&metal->skins);
}
