// Compiles the sweep for each tile.
#include "kernels/cuda/sweep/march.cuh"

template <int STEPS, int ROWS>
static SweepKernel kernel_for(bool rich) {
    static_assert(sizeof(Tile<STEPS, ROWS>) <= TILE_FIXED_BYTES(STEPS, ROWS));
    return rich ? sweep<Tile<STEPS, ROWS>, true> : sweep<Tile<STEPS, ROWS>, false>;
}

SweepKernel sweep_kernel(int tile, bool rich) {
#define KERNEL(steps, rows) kernel_for<steps, rows>(rich),
    const SweepKernel kernels[SWEEP_TILE_COUNT] = {SWEEP_TILES(KERNEL)};
    return kernels[tile];
}
