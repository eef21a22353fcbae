// The mean power through a plane, or out of a box. Its details are that box.
#include "model/monitors/fourier.h"

static bool read_flux(const struct node *node, struct monitor *monitor) {
    struct box *box = monitor->details;
    if (!read_monitor_box(node, true, box))
        return false;
    int flat_axes = 0;
    for (int a = 0; a < 3; a++)
        flat_axes += box_is_flat(box, &node->reader->job->grid, a);
    const struct node max = node_member(node, "max");
    return flat_axes <= 1 ||
           node_fail(&max,
                     "equals \"min\" along %d axes, so no power can pass: make them equal "
                     "along one axis for a plane, or along none for a box",
                     flat_axes);
}

static void count_flux(const struct monitor *monitor, struct plan *plan) {
    count_surface(monitor, plan, monitor->details);
    count_result(monitor, plan, 2);
}

static bool assemble_flux(const struct monitor *monitor, struct assembly *assembly) {
    return begin_sums(monitor, assembly) && add_surface(monitor, assembly, monitor->details);
}

const struct monitor_type flux_monitor = {
    .keys = KEYS("min", "max", "frequencies", "wavelengths"),
    .details_size = sizeof(struct box),
    .spectral = true,
    .read = read_flux,
    .count = count_flux,
    .assemble = assemble_flux,
};
