// The layers stretch their axis by s = kappa + sigma / (alpha + j omega). Here sigma, alpha and
// omega are rates per step, so the profile does not depend on the scale of a job.
#include "model/assemble/cpml.h"

#include "common/checked.h"
#include "model/constants.h"
#include "model/geometry.h"

#include <math.h>
#include <stdlib.h>

enum { FACE_SAMPLES = 48 }; // along each side of a face

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// |eps + j loss / omega|, from the coefficients of the update.
static double magnitude(const struct cell_class *class, int component, double omega) {
    const double keep = class->keep[component], gain = class->gain[component];
    return hypot((1 + keep) / 2, (1 - keep) / omega) / gain;
}

// The refractive index that a face is tuned to.
static double face_index(const struct plan *plan, const struct problem *problem, int axis,
                         int side) {
    const struct axis *axes = problem->axes;
    const int64_t strides[3] = {1, axes[0].cells, axes[0].cells * axes[1].cells};
    const int b = (axis + 1) % 3, c = (axis + 2) % 3;
    const double omega = 2 * M_PI * plan->band.high * plan->dt;
    double indices[FACE_SAMPLES * FACE_SAMPLES];
    size_t count = 0;
    for (int64_t sample = 0; sample < (int64_t)COUNT_OF(indices); sample++) {
        const int64_t j = (2 * (sample % FACE_SAMPLES) + 1) * axes[b].cells / FACE_SAMPLES / 2;
        const int64_t k = (2 * (sample / FACE_SAMPLES) + 1) * axes[c].cells / FACE_SAMPLES / 2;
        const int64_t cell =
            (side ? axes[axis].cells - 1 : 0) * strides[axis] + j * strides[b] + k * strides[c];
        const struct cell_class *class = &problem->classes[problem->class_of[cell]];
        if (class->gain[EX + b] == 0 || class->gain[EX + c] == 0)
            continue;
        indices[count++] =
            sqrt(lesser(magnitude(class, EX + b, omega) * magnitude(class, HX + c, omega),
                        magnitude(class, EX + c, omega) * magnitude(class, HX + b, omega)));
    }
    qsort(indices, count, sizeof indices[0], compare_doubles);
    return count > 0 ? indices[count / 20] : 1;
}

void grade_cpml(const struct plan *plan, struct problem *problem, int axis, int side) {
    const struct grid_axis *lines = &plan->job.grid.axes[axis];
    struct axis *graded = &problem->axes[axis];
    const int64_t layers = graded->layers[side];
    const double courant = SPEED_OF_LIGHT * plan->dt / grid_width(lines, side ? lines->cells : 0);
    const double order = 3;
    const double most_sigma = 0.8 * (order + 1) * courant / face_index(plan, problem, axis, side);
    const double most_alpha = 0.5 * 2 * M_PI * plan->band.low * plan->dt;
    for (int64_t half_cells = 1; half_cells < 2 * layers; half_cells++) {
        const double depth = (double)half_cells / (double)(2 * layers);
        const int64_t face = side ? graded->cells - layers : layers;
        const int64_t cell = (2 * face + (side ? half_cells : -half_cells)) / 2;
        struct profile *profile = half_cells % 2 ? &graded->h : &graded->e;
        const double sigma = most_sigma * pow(depth, order);
        const double kappa = 1 + 0 * pow(depth, order);
        const double alpha = greater(most_alpha * (1 - 1 * depth), 1e-6);
        profile->cpml_keep[cell] = exp(-(sigma / kappa + alpha));
        profile->cpml_gain[cell] =
            sigma / (sigma + kappa * alpha) * expm1(-(sigma / kappa + alpha));
        profile->inverse_spacing[cell] /= kappa;
    }
}
