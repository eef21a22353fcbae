// Kernels that read the fields between passes: energy, lattices and Fourier sums.
#ifndef FDTD_KERNELS_CUDA_OBSERVERS_CUH
#define FDTD_KERNELS_CUDA_OBSERVERS_CUH

#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/resources.cuh"

// The energy leaves the card as partial sums, so that no atomic decides their order.
int energy_part_count(const struct layout &layout);

template <class real>
void measure_energy(const Grid<real> &grid, const Vector<real> *state, double *parts,
                    cudaStream_t stream);

// Into host memory. Waits for the stream.
template <class real>
void read_lattice(const struct layout &layout, const Vector<real> *state, const lattice &points,
                  double *values, cudaStream_t stream);

class FourierSums {
  public:
    FourierSums(const tables &packed, Memory &memory);

    // Adds a sample to each sum that is due after this many steps.
    template <class real>
    void sample(const Vector<real> *state, int64_t steps_done, cudaStream_t stream) const;

    // Into host memory. Waits for the stream.
    void read(const sum_entry &sum, double *values, cudaStream_t stream) const;

    double2 *values() const {
        return view_.values;
    }

    // What one block does: a stretch of the points of one sum.
    struct Stretch {
        int64_t sum, first_point;
    };

    struct View {
        struct layout layout;
        const sum_entry *sums;
        const Stretch *stretches;
        stencil *stencils;
        special_point *specials;
        const double *frequencies;
        double2 *values;
    };

  private:
    View view_;
    int64_t stretch_count_;
};

#endif
