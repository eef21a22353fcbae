#include "model/metal/imbalance.h"

#include "model/constants.h"

#include <math.h>

// A face's current goes as its capacitance to other metal, which for a strip of the width w at the
// height h is about w / h + this for the fringe.
static const double fringe = 1.3;
// A plate that is wider than this many wavelengths is lit from one side.
static const double widest_strip = 1;

static bool faces(const struct box *one, const struct box *other, int normal) {
    for (int a = 0; a < 3; a++)
        if (a != normal && (one->low[a] >= other->high[a] || one->high[a] <= other->low[a]))
            return false;
    return true;
}

// To the nearest metal, below and above. That which surrounds the plate counts by its bounds.
static void find_gaps(const struct scene *scene, const struct layer *plate, int normal,
                      double gaps[2]) {
    const struct grid_axis *axis = &scene->job->grid.axes[normal];
    const double low = plate->bounds.low[normal], high = plate->bounds.high[normal];
    gaps[0] = axis->faces[0] == FACE_PEC ? low - axis->low : INFINITY;
    gaps[1] = axis->faces[1] == FACE_PEC ? axis->high - high : INFINITY;
    for (const struct layer *other = scene->layers; other < scene->layers + scene->layer_count;
         other++) {
        const struct box *bounds = &other->bounds;
        if (!layer_is_metal(other) || other->form.kind == FORM_WIRE ||
            !faces(bounds, &plate->bounds, normal))
            continue;
        if (bounds->high[normal] < low)
            gaps[0] = lesser(gaps[0], low - bounds->high[normal]);
        if (bounds->low[normal] > high)
            gaps[1] = lesser(gaps[1], bounds->low[normal] - high);
    }
}

double current_imbalance(const struct scene *scene, int32_t layer, double frequency) {
    const struct layer *plate = &scene->layers[layer];
    double extents[3];
    int normal = 0;
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &scene->job->grid.axes[a];
        const bool is_endless = plate->bounds.low[a] <= axis->low + axis->slack &&
                                plate->bounds.high[a] >= axis->high - axis->slack;
        extents[a] = is_endless ? INFINITY : box_extent(&plate->bounds, a);
        normal = extents[a] < extents[normal] ? a : normal;
    }
    const double cell = grid_width_at(&scene->job->grid.axes[normal], plate->bounds.low[normal]);
    if (!(extents[normal] < 2 * cell)) // it is a shell
        return 1;
    const double wavelength = SPEED_OF_LIGHT / frequency;
    const double width = lesser(extents[(normal + 1) % 3], extents[(normal + 2) % 3]);
    double gaps[2], shares[2];
    find_gaps(scene, plate, normal, gaps);
    if (isinf(gaps[0]) && isinf(gaps[1]))
        return lesser(pow(width / (widest_strip * wavelength), 2), 1);
    for (int side = 0; side < 2; side++)
        shares[side] = 1 / greater(gaps[side], 1e-3 * cell) + fringe / width;
    return pow((shares[0] - shares[1]) / (shares[0] + shares[1]), 2);
}
