// Chooses how to run a job from its shape and its device, and predicts how long that takes.
// It links without CUDA (sizes_dep) and takes microseconds, so the daemon can ask it too.
//
// It fixes the engine and the axis along rows. It only predicts the sweep's tile: the engine, which
// knows where the materials and sources lie, cuts the segments and may time the runners-up.
#ifndef FDTD_KERNELS_TUNER_H
#define FDTD_KERNELS_TUNER_H

#include "kernels/engine.h"

#ifdef __cplusplus
extern "C" {
#endif

struct tuner_request {
    struct problem_shape shape;
    int64_t steps;
    const struct card *card; // NULL for the CPU
    // Its members that are not zero are kept. On a card, ENGINE_CPU means "choose". On the CPU,
    // cpu_threads must be given.
    struct engine_options forced;
};

// Bytes through the device's memory for each cell and step.
struct traffic {
    double fields, rims, cpml, materials, poles, sources, fourier;
};

struct candidate {
    enum engine_kind kind;
    int row_axis;                  // 1, 2 or 3
    int steps_per_pass, tile_rows; // of the sweep; otherwise 0
    int shared_bytes;              // of one block of the sweep
    bool memory_bound;             // or else bound by instructions
    double computed_per_stored;    // cells, rims and padding included
    struct traffic traffic;
    double step_seconds;
};

enum { TUNER_MAX_CANDIDATES = 16 };

struct tuning {
    struct engine_options options; // for engine_create, but for cuda_ordinal
    const char *why_engine;        // a clause in English
    double cpml_share;             // of all cells
    double seconds;                // of all steps, if the disk keeps up
    // The first is the choice; the rest follow from fastest to slowest.
    struct candidate candidates[TUNER_MAX_CANDIDATES];
    int candidate_count;
};

// The only error is "unsupported": the forced choices name no tile that fits the card.
bool tuner_choose(const struct tuner_request *request, struct tuning *tuning, struct error *error);

#ifdef __cplusplus
}
#endif
#endif
