#include "model/metal/skin.h"

#include "model/array.h"
#include "model/constants.h"
#include "model/metal/imbalance.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { FIT_POINTS = 32, FIT_SWEEPS = 3000, MOST_TERMS = MOST_SKIN_POLES + 1 };
enum { IMBALANCE_STEPS = 16, THICKNESS_STEPS = 64 }; // the second for each factor of e
// An edge keeps a capacitance, without which it would not be stable. Its current is at most this
// share of the surface's.
static const double stray_share = 0.002, least_factor = 1e-3;

struct coating {
    struct skins *skins;
    double *imbalances; // of each layer; negative until it is known
};

static double complex term_at(const struct skins *skins, int term, double omega) {
    return term == skins->pole_count ? 1 : 1 / CMPLX(skins->rates[term], omega);
}

// Least squares on the relative error, one weight at a time, so that each can be kept from going
// negative.
static struct skin fit_skin(const struct skins *skins, const struct material *material,
                            double thickness, double imbalance) {
    const int terms = skins->pole_count + 1;
    double products[MOST_TERMS][MOST_TERMS] = {0}, targets[MOST_TERMS] = {0};
    for (int i = 0; i < FIT_POINTS; i++) {
        const double frequency =
            skins->band[0] * pow(skins->band[1] / skins->band[0], i / (FIT_POINTS - 1.0));
        const double complex impedance = plate_impedance(material, thickness, imbalance, frequency);
        double complex row[MOST_TERMS];
        for (int t = 0; t < terms; t++)
            row[t] = term_at(skins, t, 2 * M_PI * frequency) * impedance;
        for (int t = 0; t < terms; t++) {
            targets[t] += creal(row[t]);
            for (int other = 0; other < terms; other++)
                products[t][other] += creal(conj(row[t]) * row[other]);
        }
    }
    double weights[MOST_TERMS] = {0};
    for (int n = 0; n < FIT_SWEEPS * terms; n++) {
        const int t = n % terms;
        double rest = targets[t];
        for (int other = 0; other < terms; other++)
            rest -= products[t][other] * weights[other];
        weights[t] = greater(weights[t] + rest / products[t][t], 0);
    }
    struct skin skin = {.conductance = weights[skins->pole_count]};
    for (int t = 0; t < skins->pole_count; t++)
        skin.branches[t] = weights[t];
    return skin;
}

// Beyond some skin depths, all thicknesses are one kind. -1 if memory is short.
static int32_t find_skin(struct skins *skins, const struct job *job, int32_t conductor,
                         double thickness, double imbalance) {
    const struct material *material = &job->materials[conductor];
    const double opaque = 16 * skin_depth(material, skins->band[0]);
    const long steps = lround(THICKNESS_STEPS * log(clamp(thickness / opaque, 1e-12, 1)));
    const long share = lround(IMBALANCE_STEPS * imbalance);
    const uint32_t key[3] = {(uint32_t)conductor, (uint32_t)steps, (uint32_t)share};
    const int64_t known = skins->kinds.count;
    uint32_t number;
    if (!ARRAY_RESERVE(skins->items, skins->capacity, known + 1) ||
        !key_table_add(&skins->kinds, key, 3, &number))
        return -1;
    if (number == known)
        skins->items[number] =
            fit_skin(skins, material, opaque * exp((double)steps / THICKNESS_STEPS),
                     (double)share / IMBALANCE_STEPS);
    return (int32_t)number;
}

// The faces around an edge: below and above it along the next axis, and then along the one after.
static bool find_face(const struct cut_map *map, const int64_t cell[3], int a, int side,
                      int64_t at[3], int *component) {
    const int u = (a + 1 + side / 2) % 3;
    const struct grid_axis *axis = &map->scene->job->grid.axes[u];
    int offset[3] = {0};
    offset[u] = side % 2 - 1;
    *component = HX + 3 - a - u;
    return !grid_is_invariant(axis) && cut_map_step(map, cell, offset, at) &&
           !(axis->faces[1] == FACE_PMC && at[u] == map->scene->cells[u] - 1);
}

// The squares of surface that an edge's open faces see. `is_shared` tells whether two of them lie
// on opposite sides of the metal.
static double squares_seen(const struct cut_map *map, const int64_t cell[3], int a,
                           const struct skin_patch *patch, bool *is_shared) {
    bool open[4];
    for (int side = 0; side < 4; side++) {
        int64_t at[3];
        int component;
        open[side] = find_face(map, cell, a, side, at, &component) &&
                     cut_map_get(map, at)->cut.open[component] > 0;
    }
    *is_shared = false;
    if (patch->is_round)
        return patch->squares[0];
    double squares = 0;
    for (int turn = 0; turn < 2; turn++) {
        const bool *pair = &open[2 * (ptrdiff_t)turn];
        squares += pair[0] || pair[1] ? patch->squares[turn] : 0;
        *is_shared |= pair[0] && pair[1] && patch->squares[turn] >= patch->squares[!turn];
    }
    return squares;
}

// Its length over the area that it stands for. A wire in a wall is halved with that area.
static double edge_slenderness(const struct grid *grid, const int64_t cell[3], int a, bool whole) {
    double ratio = 1;
    for (int i = 0; i < 3; i++) {
        const struct grid_axis *axis = &grid->axes[i];
        const int64_t index = cell[i] - axis->layers[0];
        if (i == a)
            ratio *= grid_width(axis, index);
        else
            ratio /= whole ? (grid_width(axis, index - 1) + grid_width(axis, index)) / 2
                           : grid_sample_width(axis, index, false);
    }
    return ratio;
}

// No field enters the faces in a body. Those in a sheet stay, as a field can seep through it.
static bool settle_buried_faces(struct cut_map *map, const int64_t cell[3], int a,
                                const struct layer *layer) {
    for (int side = 0; side < 4; side++) {
        int64_t at[3];
        int c;
        if (!find_face(map, cell, a, side, at, &c) || cut_map_get(map, at)->cut.open[c] > 0)
            continue;
        struct cut_record *record = cut_map_edit(map, at);
        if (!record)
            return false;
        record->frozen[c - HX] |= layer->form.kind != FORM_SHEET || layer->form.normal != c - HX;
        record->cut.acting[c] = record->frozen[c - HX] ? 0 : 1;
    }
    return true;
}

static bool coat_edge(struct cut_map *map, const int64_t cell[3], int a, struct coating *coating) {
    const struct scene *scene = map->scene;
    const struct skin_patch patch = cut_map_get(map, cell)->cut.skins[a];
    const struct layer *layer = &scene->layers[patch.layer];
    bool is_shared;
    double squares = squares_seen(map, cell, a, &patch, &is_shared), imbalance = 1;
    if (squares == 0)
        return true;
    if (is_shared) {
        if (coating->imbalances[patch.layer] < 0)
            coating->imbalances[patch.layer] =
                current_imbalance(scene, patch.layer, coating->skins->band[1]);
        imbalance = coating->imbalances[patch.layer];
    } else if (layer->form.kind != FORM_SHEET) { // one of a plate's two faces
        imbalance = 0;
        squares /= 2;
    }
    const int32_t conductor = layer->object.conductor;
    const int32_t skin =
        find_skin(coating->skins, scene->job, conductor, patch.thickness, imbalance);
    struct cut_record *record = cut_map_edit(map, cell);
    if (skin < 0 || !record)
        return false;
    const double density = squares * edge_slenderness(&scene->job->grid, cell, a, patch.is_round);
    const double frequency = coating->skins->band[1];
    const double impedance = cabs(
        plate_impedance(&scene->job->materials[conductor], patch.thickness, imbalance, frequency));
    const double stray = 2 * M_PI * frequency / SPEED_OF_LIGHT * impedance / density;
    record->skins[a] = skin;
    record->skin_densities[a] = (float)density;
    record->cut.acting[a] = (float)clamp(stray / stray_share, least_factor, 1);
    record->gauges[a] = 1;
    return settle_buried_faces(map, cell, a, layer);
}

static bool coat_cell(struct cut_map *map, const int64_t cell[3], void *context) {
    for (int a = 0; a < 3; a++) {
        const struct cut *cut = &cut_map_get(map, cell)->cut;
        if (cut->open[a] == 0 && cut->skins[a].layer >= 0 &&
            map->scene->layers[cut->skins[a].layer].object.conductor != MATERIAL_PEC &&
            !coat_edge(map, cell, a, context))
            return false;
    }
    return true;
}

bool add_skins(struct cut_map *map, struct skins *skins) {
    const struct scene *scene = map->scene;
    if (!job_has_conductors(scene->job))
        return true;
    skins->pole_count = skin_pole_rates(scene->job, skins->band, skins->rates);
    struct coating coating = {skins, calloc((size_t)scene->layer_count, sizeof(double))};
    for (int32_t i = 0; coating.imbalances && i < scene->layer_count; i++)
        coating.imbalances[i] = -1;
    const bool ok = coating.imbalances && cut_map_each(map, coat_cell, &coating);
    free(coating.imbalances);
    return ok;
}

void skins_free(struct skins *skins) {
    key_table_free(&skins->kinds);
    free(skins->items);
}
