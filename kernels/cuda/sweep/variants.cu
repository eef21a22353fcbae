#include "kernels/cuda/sweep/variants.cuh"

#include "kernels/cuda/sweep/march.cuh"

template <int STEPS, int COLUMNS, int ROWS>
static Variant variant(bool rich) {
    using Shared = Tile<STEPS, COLUMNS, ROWS>;
    return {
        {STEPS, COLUMNS, ROWS}, sizeof(Shared), rich ? sweep<Shared, true> : sweep<Shared, false>};
}

// The last fits in 64 KB even if all of it is in the CPML of two axes.
std::vector<Variant> sweep_variants(bool rich) {
    return {variant<4, 16, 24>(rich), variant<3, 16, 24>(rich), variant<2, 16, 16>(rich),
            variant<1, 16, 8>(rich)};
}
