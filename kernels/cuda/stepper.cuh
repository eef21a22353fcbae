// The part in which the two CUDA engines differ: how they advance the state.
#ifndef FDTD_KERNELS_CUDA_STEPPER_CUH
#define FDTD_KERNELS_CUDA_STEPPER_CUH

#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/resources.cuh"

template <class real>
class Stepper {
  public:
    virtual ~Stepper() = default;
    // Step n of these takes row n of the event buffers. If there are ghosts, the event marks when
    // all planes but those of tables_interior are through the last step.
    virtual void advance(int steps, cudaStream_t stream, cudaEvent_t edges_done) = 0;
    virtual Vector<real> *state() const = 0;
    // Settles how to run, before the first step, and says so.
    virtual void tune(double /* budget_seconds */, engine_report &, cudaStream_t) {}
};

inline void mark_edges(cudaEvent_t edges_done, cudaStream_t stream) {
    if (edges_done)
        check(cudaEventRecord(edges_done, stream), "mark the edges");
}

inline int64_t state_vectors(const tables &packed) {
    return size_add(packed.layout.pole_start, packed.coefficients.pole_vectors);
}

// They keep the reference to the grid.
template <class real>
std::unique_ptr<Stepper<real>> make_two_pass(const Grid<real> &grid, const tables &packed,
                                             Memory &memory);
std::unique_ptr<Stepper<float>> make_sweep(const Grid<float> &grid, const tables &packed,
                                           const engine_options &options, Memory &memory);

#endif
