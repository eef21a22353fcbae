// The time of one step, from a model of each engine. The constants were fitted on an H100 and on
// one server's cores; another card scales them by its clock, multiprocessors and memory.
#ifndef FDTD_KERNELS_TUNING_PREDICTION_H
#define FDTD_KERNELS_TUNING_PREDICTION_H

#include "kernels/tuner.h"
#include "kernels/tuning/tiles.h"

#ifdef __cplusplus
extern "C" {
#endif

double cpml_share(const struct problem_shape *shape);

struct candidate predict_cpu(const struct problem_shape *shape, int rotation, int threads);
struct candidate predict_two_pass(const struct problem_shape *shape, int rotation,
                                  const struct card *card);

// False if the tile does not fit the card or the cap, which may be 0.
bool predict_sweep(const struct problem_shape *shape, int rotation, const struct card *card,
                   struct tile_shape tile, int shared_memory_cap, struct candidate *candidate);

// How many blocks the card runs at once.
int resident_blocks(const struct card *card, struct tile_shape tile, int shared_bytes);

// Whether the options allow a tile as the longest pass.
bool tile_allowed(struct tile_shape tile, const struct engine_options *options);

#ifdef __cplusplus
}
#endif
#endif
