// The tiles that the sweep is compiled for.
#ifndef FDTD_KERNELS_CUDA_SWEEP_VARIANTS_CUH
#define FDTD_KERNELS_CUDA_SWEEP_VARIANTS_CUH

#include "kernels/cuda/sweep/tile.cuh"

#include <vector>

struct Variant {
    TileShape shape;
    int fixed_shared_bytes; // without the pool
    void (*kernel)(Pass);
};

// `rich` is for magnetic materials, poles, and periodic rows that end within a group.
std::vector<Variant> sweep_variants(bool rich);

#endif
