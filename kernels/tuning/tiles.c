#include "kernels/tuning/tiles.h"

#include "common/checked.h"

#define TILE_SHAPE(steps, rows) {steps, rows},
const struct tile_shape sweep_tiles[SWEEP_TILE_COUNT] = {SWEEP_TILES(TILE_SHAPE)};

bool has_ragged_rows(const struct layout *layout) {
    return layout->periodic[0] && layout->cells[0] % CUDA_LANES != 0;
}

// Enough groups to hold MAX_PASS_STEPS cells, or one row for each step.
static int rim_of(const struct layout *layout, struct tile_shape shape, int axis) {
    if (axis == 1)
        return shape.steps;
    return !has_ragged_rows(layout) ? 1 : layout->cells[0] > 1 ? 2 : MAX_PASS_STEPS;
}

// Along x the rim supplies a wall's zeros. Along y a wall needs none, so tiles own up to it.
static int rim_saved_at_walls(const struct layout *layout, struct tile_shape shape, int axis) {
    return axis == 1 && !layout->periodic[1] ? shape.steps : 0;
}

static int owned_length(const struct layout *layout, struct tile_shape shape, int axis) {
    return (axis == 0 ? TILE_COLUMNS : shape.rows) - 2 * rim_of(layout, shape, axis);
}

int span_count(const struct layout *layout, struct tile_shape shape, int axis) {
    const int length = layout->slabs[axis].end - 2 * rim_saved_at_walls(layout, shape, axis);
    return (int)size_ceil_div(size_max(length, 1), owned_length(layout, shape, axis));
}

struct span span_at(const struct layout *layout, struct tile_shape shape, int axis, int number) {
    const int length = owned_length(layout, shape, axis);
    const int begin = number * length + rim_saved_at_walls(layout, shape, axis);
    const bool last = number == span_count(layout, shape, axis) - 1;
    return (struct span){
        begin - rim_of(layout, shape, axis),
        {number == 0 ? 0 : begin, last ? layout->slabs[axis].end : begin + length}};
}

static int64_t most_overlap(const struct layout *layout, struct tile_shape shape, int axis) {
    int64_t most = 0;
    for (int n = 0; n < span_count(layout, shape, axis); n++)
        most =
            size_max(most, slab_overlap(layout->slabs[axis], span_at(layout, shape, axis, n).origin,
                                        axis == 0 ? TILE_COLUMNS : shape.rows));
    return most;
}

int tile_shared_bytes(const struct layout *layout, struct tile_shape shape) {
    const int64_t places =
        most_overlap(layout, shape, 0) * shape.rows + most_overlap(layout, shape, 1) * TILE_COLUMNS;
    const int pooled = (int)size_ceil_div(places, CUDA_BLOCK_GROUPS) * CUDA_BLOCK_GROUPS;
    return TILE_FIXED_BYTES(shape.steps, shape.rows) +
           pooled * PLANES_IN_FLIGHT(shape.steps) * CPML_VALUES * CUDA_LANES * (int)sizeof(float);
}
