// A current moment at a point, or spread evenly over a line, a sheet or a box.
//
// A dipole drives the samples that a probe there would read, with the same weights, so that
// swapping a dipole and a probe leaves the result unchanged. A current is the mean of the dipoles
// at all its points, so it moves smoothly with its ends.
#include "model/assemble/assembly.h"
#include "model/assemble/interpolation.h"
#include "model/sources/source.h"

#include <stdlib.h>

struct current {
    enum component component;
};

// How the moment is shared out along one axis.
struct spread {
    struct part {
        int64_t index;  // as the problem stores it
        double density; // per metre
    } * parts;
    int64_t count;
};

static bool read_component(const struct node *node, struct current *current) {
    const struct node component = node_member(node, "component");
    size_t row;
    if (!read_keyword(&component, KEYWORDS(component_names), &row))
        return false;
    current->component = (enum component)row;
    return true;
}

static bool read_dipole(const struct node *node, struct source *source) {
    const struct node at = node_member(node, "at");
    if (!read_point_in_domain(&at, source->bounds.low))
        return false;
    for (int a = 0; a < 3; a++)
        source->bounds.high[a] = source->bounds.low[a];
    return read_component(node, source->details);
}

static bool read_current(const struct node *node, struct source *source) {
    return read_source_bounds(node, source) && read_component(node, source->details);
}

static int64_t most_parts(const struct grid_axis *axis, double from, double to) {
    return to == from ? 2 : grid_cell_at(axis, to) - grid_cell_at(axis, from) + 3;
}

static bool plan_current(const struct source *source, struct plan *plan, struct error *error) {
    (void)error;
    int64_t drives = 1;
    for (int a = 0; a < 3; a++)
        drives = size_mul(drives, most_parts(&plan->job.grid.axes[a], source->bounds.low[a],
                                             source->bounds.high[a]));
    plan->shape.drive_count = size_add(plan->shape.drive_count, drives);
    plan->shape.signal_count++;
    return true;
}

// Points come in rising order, so a sample that is not new is one of the last two.
static void add_point(struct spread *spread, const struct grid_axis *axis, bool centred, double x,
                      double share) {
    const struct stencil stencil = interpolation_stencil(axis, centred, x);
    for (int side = 0; side < 2; side++) {
        if (stencil.weight[side] == 0)
            continue;
        const int64_t index = stencil.index[side];
        int64_t i = size_max(spread->count - 2, 0);
        while (i < spread->count && spread->parts[i].index != index)
            i++;
        spread->count = size_max(spread->count, i + 1);
        spread->parts[i].index = index;
        spread->parts[i].density += share * stencil.weight[side] /
                                    grid_sample_width(axis, index - axis->layers[0], centred);
    }
}

// A dipole's weights are linear within each half cell, so the midpoint rule is exact there.
static void spread_along(struct spread *spread, const struct grid_axis *axis, bool centred,
                         double from, double to) {
    if (to - from <= 4 * axis->slack) {
        add_point(spread, axis, centred, (from + to) / 2, 1);
        return;
    }
    for (int64_t cell = grid_cell_at(axis, from); cell <= grid_cell_at(axis, to); cell++) {
        const double cuts[] = {grid_line(axis, cell), grid_centre(axis, cell),
                               grid_line(axis, cell + 1)};
        for (int half = 0; half < 2; half++) {
            const double low = greater(cuts[half], from), high = lesser(cuts[half + 1], to);
            if (high - low > 1e-12 * (to - from))
                add_point(spread, axis, centred, (low + high) / 2, (high - low) / (to - from));
        }
    }
}

static bool add_drives(const struct source *source, struct assembly *assembly,
                       const struct spread spreads[3]) {
    const enum component component = ((const struct current *)source->details)->component;
    const double moment = source->amplitude * source->waveform.peak;
    int32_t signal;
    if (!assembly_add_signal(assembly, &source->waveform, component, &signal))
        return false;
    double radiates = 0;
    for (int64_t n = 0; n < spreads[0].count * spreads[1].count * spreads[2].count; n++) {
        int64_t stored[3], rest = n;
        double density = moment;
        for (int a = 0; a < 3; a++) {
            const struct part *part = &spreads[a].parts[rest % spreads[a].count];
            rest /= spreads[a].count;
            stored[a] = part->index;
            density *= part->density;
        }
        const int64_t cell = assembly_cell(assembly, stored);
        if (assembly_is_shorted(assembly, cell, component))
            continue;
        radiates = 1;
        if (!assembly_add_current(assembly, cell, component, signal, density))
            return false;
    }
    if (!assembly_pool(assembly, &radiates, 1))
        return false;
    if (radiates == 0)
        warn(&assembly->setup->warnings, "source_shorted", source->path,
             "this %s %s radiates nothing, because metal or a wall shorts it: move it clear, leave "
             "a gap in the metal, or use another component",
             component_names[component], source->type == &dipole_source ? "dipole" : "current");
    return true;
}

static bool assemble_current(const struct source *source, struct assembly *assembly) {
    const struct current *current = source->details;
    struct spread spreads[3] = {0};
    bool ok = true;
    for (int a = 0; ok && a < 3; a++) {
        const struct grid_axis *axis = &assembly->setup->plan->job.grid.axes[a];
        const double from = source->bounds.low[a], to = source->bounds.high[a];
        spreads[a].parts = calloc((size_t)most_parts(axis, from, to), sizeof(struct part));
        ok = spreads[a].parts || error_no_memory(assembly->error);
        if (ok)
            spread_along(&spreads[a], axis, is_centred(current->component, a), from, to);
    }
    ok = ok && add_drives(source, assembly, spreads);
    for (int a = 0; a < 3; a++)
        free(spreads[a].parts);
    return ok;
}

const struct source_type dipole_source = {
    .keys = KEYS("at", "component"),
    .details_size = sizeof(struct current),
    .is_current = true,
    .read = read_dipole,
    .plan = plan_current,
    .assemble = assemble_current,
};

const struct source_type current_source = {
    .keys = KEYS("min", "max", "component"),
    .details_size = sizeof(struct current),
    .is_current = true,
    .read = read_current,
    .plan = plan_current,
    .assemble = assemble_current,
};
