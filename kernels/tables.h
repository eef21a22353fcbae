// A problem, packed for an engine. The CPU engine runs on these tables; CUDA uploads them.
#ifndef FDTD_KERNELS_TABLES_H
#define FDTD_KERNELS_TABLES_H

#include "kernels/coefficients.h"
#include "kernels/engine.h"
#include "kernels/profiles.h"
#include "kernels/sites.h"

#ifdef __cplusplus
extern "C" {
#endif

// A Fourier sum of the problem, by offsets into the tables.
struct sum_entry {
    int64_t count[3];
    int64_t first_stencil, first_frequency, frequency_count;
    int64_t first_value; // among the complex values of all sums
    int64_t every;
    int32_t component;
};

struct tables {
    struct layout layout;
    bool periodic[3];
    struct array profiles;
    struct mixtures mixtures;
    struct coefficients coefficients;
    struct drive_table drives;
    struct tap_table taps;
    struct array sums, stencils, frequencies;
    int64_t sum_count, sum_values;
};

// Packs all but the coefficients, so that an engine can single out groups before it packs those.
// Free the tables after a failure too.
bool tables_pack(struct tables *tables, const struct problem *problem,
                 const struct engine_options *options, struct error *error);
void tables_free(struct tables *tables);

// Frees all but the layout and the list of sums, once a device has its copy.
void tables_trim(struct tables *tables);

// How many steps may run, after `done` and up to `most`, before a Fourier sum takes a sample.
int64_t tables_steps_to_sample(const struct tables *tables, int64_t done, int64_t most);
bool tables_sample_due(const struct tables *tables, int64_t done);

SHARED_INLINE struct lattice sum_lattice(const struct sum_entry *sum, struct stencil *stencils) {
    struct stencil *x = stencils + sum->first_stencil;
    const struct lattice lattice = {sum->component,
                                    {sum->count[0], sum->count[1], sum->count[2]},
                                    {x, x + sum->count[0], x + sum->count[0] + sum->count[1]}};
    return lattice;
}

SHARED_INLINE int64_t sum_value_count(const struct sum_entry *sum) {
    return sum->count[0] * sum->count[1] * sum->count[2] * sum->frequency_count;
}

#ifdef __cplusplus
}
#endif
#endif
