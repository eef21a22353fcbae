#include "kernels/sizes.h"

#include "common/checked.h"
#include "kernels/coefficients.h"
#include "kernels/engine.h"
#include "kernels/sites.h"

const char *engine_kind_name(enum engine_kind kind) {
    static const char *const names[ENGINE_KINDS] = {"cpu", "cuda-two-pass", "cuda-sweep"};
    return names[kind];
}

static int64_t cell_count(const struct problem_shape *shape) {
    return size_mul(size_mul(shape->cells[0], shape->cells[1]), shape->cells[2]);
}

static int64_t sum_of_products(const int64_t (*factors)[2], size_t count) {
    int64_t sum = 0;
    for (size_t n = 0; n < count; n++)
        sum = size_add(sum, size_mul(factors[n][0], factors[n][1]));
    return sum;
}

// The state and the tags are exact, since engines allocate them by the same layout. The rest
// depends on how the geometry falls into groups.
int64_t engine_memory_estimate(enum engine_kind kind, const struct problem_shape *shape) {
    for (int axis = 0; axis < 3; axis++)
        if (shape->cells[axis] > INT32_MAX / 64)
            return INT64_MAX;
    const struct layout layout = layout_make(kind, shape, layout_best_rotation(kind, shape->cells));
    const int64_t real = real_bytes(shape->precision);
    const int64_t vector = layout.lanes * real;
    const int64_t copies = kind == ENGINE_CUDA_SWEEP ? 2 : 1;
    const int64_t groups = size_mul(layout.plane_groups, layout.cells[2]);
    const int64_t mixtures = size_min(groups, shape->interface_cells / 4);
    const int64_t event_groups =
        size_min(groups, size_add(shape->drive_count, shape->tap_count) / 8);
    const int64_t parts[][2] = {
        {layout.pole_start, copies * vector},
        {shape->pole_states, copies * 3 * real},
        {groups, (shape->pole_states > 0 ? 2 : 1) * (int64_t)sizeof(uint32_t)},
        {mixtures, MIXTURE_VECTORS * vector},
        {event_groups, kind == ENGINE_CPU ? 0 : (MIXTURE_VECTORS + 4 * COMPONENTS) * vector},
        {shape->drive_count, real + (int64_t)(sizeof(int32_t) + sizeof(struct site) / 2)},
        {shape->tap_count, sizeof(struct tap_term)},
        {shape->signal_count, ENGINE_MAX_BATCH_STEPS * real},
        {shape->channel_count,
         (int64_t)sizeof(double) * ENGINE_RING_SLOTS * ENGINE_MAX_BATCH_STEPS},
        {shape->fourier_values, 2 * sizeof(double)},
    };
    return sum_of_products(parts, COUNT_OF(parts));
}

int64_t problem_memory_estimate(const struct problem_shape *shape) {
    // A class for each cell and a tag for each four; sorting takes 64 bytes a drive or tap.
    const int64_t parts[][2] = {
        {cell_count(shape), sizeof(uint32_t) + 1},
        {shape->interface_cells, sizeof(struct cell_class)},
        {shape->drive_count, sizeof(struct drive) + 64},
        {shape->tap_count, sizeof(struct tap) + 64},
    };
    return sum_of_products(parts, COUNT_OF(parts));
}
