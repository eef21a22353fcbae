#include "model/monitors/spectrum.h"

#include "model/assemble/assembly.h"

static bool read_spectrum(const struct node *node, struct monitor *monitor) {
    struct spectrum *spectrum = monitor->details;
    const struct node components = node_member(node, "components");
    return read_monitor_box(node, false, &spectrum->box) &&
           read_components(&components, spectrum->components, &spectrum->component_count);
}

static int64_t lines_in(const struct box *box, const struct grid *grid, int a, int64_t *first) {
    const struct grid_axis *axis = &grid->axes[a];
    *first = grid_nearest_line(axis, box->low[a]);
    *first += grid_line(axis, *first) < box->low[a] - axis->slack;
    int64_t last = grid_nearest_line(axis, box->high[a]);
    last -= grid_line(axis, last) > box->high[a] + axis->slack;
    return box_is_flat(box, grid, a) ? 0 : last - *first + 1;
}

int64_t spectrum_count(const struct spectrum *spectrum, const struct grid *grid, int axis) {
    int64_t first;
    return size_max(lines_in(&spectrum->box, grid, axis, &first), 1);
}

double spectrum_position(const struct spectrum *spectrum, const struct grid *grid, int axis,
                         int64_t i) {
    int64_t first;
    return lines_in(&spectrum->box, grid, axis, &first) > 0
               ? grid_line(&grid->axes[axis], first + i)
               : box_centre(&spectrum->box, axis);
}

static void count_spectrum(const struct monitor *monitor, struct plan *plan) {
    const struct spectrum *spectrum = monitor->details;
    int64_t points = spectrum->component_count, coordinates = 0;
    for (int a = 0; a < 3; a++) {
        points = size_mul(points, spectrum_count(spectrum, &plan->job.grid, a));
        coordinates += spectrum_count(spectrum, &plan->job.grid, a);
    }
    count_fourier_points(monitor, plan, points);
    count_result(monitor, plan, size_mul(points, 2));
    plan->disk_bytes = size_add(plan->disk_bytes, coordinates * (int64_t)sizeof(double));
}

struct placed_spectrum {
    const struct spectrum *spectrum;
    const struct grid *grid;
};

static double in_spectrum(const void *context, enum component component, int axis, int64_t i) {
    (void)component;
    const struct placed_spectrum *placed = context;
    return spectrum_position(placed->spectrum, placed->grid, axis, i);
}

static bool assemble_spectrum(const struct monitor *monitor, struct assembly *assembly) {
    const struct spectrum *spectrum = monitor->details;
    const struct placed_spectrum placed = {spectrum, &assembly->setup->plan->job.grid};
    struct lattice_places places = {.position = in_spectrum, .context = &placed};
    for (int a = 0; a < 3; a++)
        places.count[a] = spectrum_count(spectrum, placed.grid, a);
    bool ok = begin_sums(monitor, assembly) != NULL;
    for (int32_t c = 0; ok && c < spectrum->component_count; c++)
        ok = add_lattice(monitor, assembly, spectrum->components[c], &places);
    return ok;
}

const struct monitor_type spectrum_monitor = {
    .keys = KEYS("min", "max", "components", "frequencies", "wavelengths"),
    .details_size = sizeof(struct spectrum),
    .spectral = true,
    .read = read_spectrum,
    .count = count_spectrum,
    .assemble = assemble_spectrum,
};
