// From a blend to the coefficients of the update. What is said of eps holds for mu as well.
#include "model/raster/average.h"

#include "model/material.h"
#include "model/raster/blend.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct medium {
    double relative, loss; // as in struct material
};

static double complex reciprocal(double complex z) {
    return conj(z) / (creal(z) * creal(z) + cimag(z) * cimag(z));
}

// Along an interface E is continuous, and eps averages arithmetically. Across it D is, and eps
// averages harmonically; with loss that depends on frequency, and is exact at omega. Between them,
//     1/eps = n^2 / across + (1 - n^2) / along
// The loss follows from the derivative of this. The complex form itself would let a small n^2
// switch a good conductor off, and so make holes in a curved shell.
static struct medium average(const struct plan *plan, int component, const uint32_t *blend) {
    const double omega = 2 * M_PI * plan->band.centre;
    const int64_t count = blend[0] / BLEND_COUNT_UNIT;
    const double normal_share = (double)(blend[0] % BLEND_COUNT_UNIT) / BLEND_NORMAL_UNIT;
    double complex sum = 0, inverse_sum = 0;
    double total = 0;
    for (int64_t i = 0; i < count; i++) {
        const struct material *material = &plan->job.materials[blend[1 + 2 * i]];
        const double complex eps =
            CMPLX(material->relative[component], material->loss[component] / omega);
        float fraction;
        memcpy(&fraction, &blend[2 + 2 * i], sizeof fraction);
        sum += fraction * eps;
        inverse_sum += fraction * reciprocal(eps);
        total += fraction;
    }
    const double complex along = sum / total, across = reciprocal(inverse_sum / total);
    const double along_part = (1 - normal_share) / creal(along);
    const double across_part = normal_share / creal(across);
    const double relative = 1 / (along_part + across_part);
    const double tangent = relative * (along_part * cimag(along) / creal(along) +
                                       across_part * cimag(across) / creal(across));
    return (struct medium){relative, tangent * relative * omega};
}

// eps (E' - E) / dt + loss (E' + E) / 2 = curl H
static struct cell_class class_of_key(const struct plan *plan, const uint32_t *key) {
    const double dt = plan->dt;
    struct cell_class class = {0};
    for (int c = 0; c < COMPONENTS; c++) {
        const uint32_t *blend = key;
        const bool pure = blend[0] & BLEND_PURE;
        key += pure ? 1 : 1 + 2 * (blend[0] / BLEND_COUNT_UNIT);
        if (blend[0] == (BLEND_PURE | MATERIAL_PEC))
            continue;
        const struct material *only = &plan->job.materials[pure ? blend[0] & ~BLEND_PURE : 0];
        const struct medium medium =
            pure ? (struct medium){only->relative[c], only->loss[c]} : average(plan, c, blend);
        class.gain[c] = 1 / (medium.relative + medium.loss * dt / 2);
        class.keep[c] = (medium.relative - medium.loss * dt / 2) * class.gain[c];
    }
    return class;
}

bool make_classes(const struct plan *plan, const struct key_table *keys, struct problem *problem) {
    problem->class_count = keys->count;
    problem->classes = calloc((size_t)keys->count, sizeof *problem->classes);
    if (!problem->classes)
        return false;
#pragma omp parallel for
    for (int64_t number = 0; number < keys->count; number++) {
        int64_t length;
        problem->classes[number] = class_of_key(plan, key_table_key(keys, number, &length));
    }
    return true;
}
