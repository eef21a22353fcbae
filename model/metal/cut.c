#include "model/metal/cutter.h"

#include <math.h>

double tidy_share(double share) {
    return share < LEAST_OPEN ? 0 : fabs(share - 1) < LEAST_OPEN ? 1 : share;
}

void add_ridge(const struct cutter *cutter, struct ridge ridge) {
    if (fabs(ridge.gauge - 1) > 0.01 && cutter->ridges->count < MOST_RIDGES)
        cutter->ridges->items[cutter->ridges->count++] = ridge;
}

void add_rim_ridges(const struct cutter *cutter, int along, int end, int normal,
                    enum component component, double gauge) {
    for (int side = 0; side < 2; side++) {
        struct ridge ridge = {.component = component, .gauge = gauge};
        ridge.offset[along] = end;
        ridge.offset[normal] = side - 1;
        add_ridge(cutter, ridge);
    }
}

void cut_cell(const struct site *site, struct cut *cut, struct ridges *ridges) {
    const struct cutter cutter = {site, cut, ridges};
    *cut = (struct cut){.open = {1, 1, 1, 1, 1, 1}, .acting = {1, 1, 1, 1, 1, 1}};
    ridges->count = 0;
    ridges->joined[0] = ridges->joined[1] = -1;
    for (int a = 0; a < 3; a++) {
        cut->skins[a].layer = -1;
        cut_edge(&cutter, a);
        cut_face(&cutter, a);
    }
}

double cut_open_share(const struct site *site, enum component component) {
    struct cut cut = {.open = {1, 1, 1, 1, 1, 1}};
    struct ridges ridges;
    ridges.count = 0;
    (is_electric(component) ? cut_edge : cut_face)(&(struct cutter){site, &cut, &ridges},
                                                   (int)component % 3);
    return cut.open[component];
}
