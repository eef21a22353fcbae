// What the sweep's planner and its kernel agree on: tiles, segments and shared memory.
#ifndef FDTD_KERNELS_CUDA_SWEEP_TILE_CUH
#define FDTD_KERNELS_CUDA_SWEEP_TILE_CUH

#include "kernels/cuda/grid.cuh"

using Quad = Vector<float>;

constexpr int MAX_SEGMENT_PLANES = 384;

// A block has one thread for each group of a tile, and advances `steps` in one pass.
struct TileShape {
    int steps, columns, rows;
    int threads() const {
        return columns * rows;
    }
};

struct Range {
    int begin, end;
    __host__ __device__ bool has(int index) const {
        return (index >= begin) & (index < end);
    }
};

// A piece of work: one tile over some planes. The part of the tile outside what it owns is the rim,
// which is computed again by the neighbour that owns it.
struct Segment {
    int column, row; // the tile's low corner
    Range owned[3];  // columns, rows and planes
    Range steady;    // the iterations in which all levels work, far from z's ends
    bool plain;      // no CPML along x or y, and one spacing along x
};

struct Pass {
    Grid<float> grid;
    const Quad *in;
    Quad *out;
    int first_step; // in the event buffers
    const Segment *segments;
    unsigned segment_count;
    unsigned *tickets; // counts segments as blocks take them, and wraps to 0
    // For each block, [plane in flight][vector][thread]: the z CPML's and the poles' state between
    // two levels. Few planes or groups have any, so it stays in the cache.
    Quad *carry;
    int carry_vectors;
};

// A pass holds the state of this many planes: one for each level, and the one on its way.
__host__ __device__ constexpr int planes_in_flight(int steps) {
    return steps + 1;
}

// Shared memory. After it comes the pool: the x and y CPML state of the planes in flight, for the
// threads that have any.
template <int STEPS, int COLUMNS, int ROWS>
struct alignas(128) Tile {
    static constexpr int steps = STEPS, columns = COLUMNS, rows = ROWS, threads = COLUMNS * ROWS;
    // Two levels in a row must not use the same buffer, since only one barrier parts them.
    static constexpr int h_buffers = STEPS % 2 ? STEPS : 2;

    // A tile starts in the middle of a 32-byte sector. If its copy did not too, each sector would
    // be fetched twice.
    Quad half_sector;
    Quad staged[COMPONENTS][threads]; // the next plane, as it arrives
    alignas(128)
        Quad e[STEPS][2][threads + COLUMNS]; // Ex and Ez of each level's plane, and a row of zeros
    Quad h[h_buffers][2][COLUMNS + threads]; // a row of zeros, and the new Hx and Hz
    uint32_t staged_tag[threads];            // of the plane after it
    Quad x_profile[2][3][COLUMNS];           // [field][quantity]
    float2 y_cpml[2][ROWS];                  // keep and gain
    float z_spacing[MAX_SEGMENT_PLANES + 3 * STEPS][2];

    Segment segment;
    unsigned ticket;
};

// How a tile's threads take their places in the pool: first those in the x slab, then those in the
// y slab.
struct PoolPlan {
    int columns_before, columns, rows_before, rows;

    __host__ __device__ PoolPlan(const struct layout &layout, const Segment &segment,
                                 TileShape shape)
        : columns_before(slab_rank(layout.slabs[0], segment.column)),
          columns(slab_rank(layout.slabs[0], segment.column + shape.columns) - columns_before),
          rows_before(slab_rank(layout.slabs[1], segment.row)),
          rows(slab_rank(layout.slabs[1], segment.row + shape.rows) - rows_before) {}

    __host__ __device__ int places(TileShape shape) const {
        return columns * shape.rows + rows * shape.columns;
    }
};

#endif
