// Cuts a grid into the segments of a pass, so that all blocks finish at about the same time.
#ifndef FDTD_KERNELS_CUDA_SWEEP_SCHEDULE_CUH
#define FDTD_KERNELS_CUDA_SWEEP_SCHEDULE_CUH

#include "kernels/cuda/sweep/tile.cuh"

#include <vector>

struct Schedule {
    std::vector<Segment> segments; // the longest first
    double cost;                   // of a pass, in plain levels on one block
};

bool has_ragged_wrap(const tables &packed);

// One segment for each tile, over all planes.
std::vector<Segment> cover_with_tiles(const tables &packed, TileShape shape);

int pool_bytes(const tables &packed, const std::vector<Segment> &tiles, TileShape shape);

// With `planes` above zero, segments have about that many.
Schedule make_schedule(const tables &packed, const std::vector<Segment> &tiles, TileShape shape,
                       int blocks, int planes);

#endif
