#include "daemon/estimate.h"

#include "model/sources/source.h"

#include <math.h>

// Rasterising, on one core; all the worker's threads share it, though not perfectly.
static const double RASTER_CELL_SECONDS = 1e-9, RASTER_INTERFACE_SECONDS = 400e-9;
static const double THREAD_YIELD = 0.6;
// Making an engine, for each run: packing its tables, and getting and clearing its memory.
static const double PACK_CELL_SECONDS = 0.5e-9, PACK_DRIVE_SECONDS = 300e-9;
static const double CPU_START_SECONDS = 1e-3, CARD_START_SECONDS = 10e-3;
static const double HOST_CLEAR_BYTES_PER_SECOND = 2e9, CARD_CLEAR_BYTES_PER_SECOND = 200e9;
// A local solid-state disk, with the sync.
static const double DISK_BYTES_PER_SECOND = 1e9, PUBLISH_SECONDS = 5e-3;

static double raster_seconds(const struct problem_shape *shape, int threads) {
    return (RASTER_CELL_SECONDS * shape_cells(shape) +
            RASTER_INTERFACE_SECONDS * (double)shape->interface_cells) /
           (1 + THREAD_YIELD * (threads - 1));
}

static double engine_seconds(const struct decision *decision) {
    const struct problem_shape *shape = &decision->request.shape;
    const double bytes = (double)decision_memory_bytes(decision);
    return PACK_CELL_SECONDS * shape_cells(shape) +
           PACK_DRIVE_SECONDS * (double)shape->drive_count +
           (decision->request.card ? CARD_START_SECONDS + bytes / CARD_CLEAR_BYTES_PER_SECOND
                                   : CPU_START_SECONDS + bytes / HOST_CLEAR_BYTES_PER_SECOND);
}

struct estimate estimate_job(const struct plan *plan, const struct decision *decision) {
    const double runs = job_run_count(&plan->job);
    const double stepping = runs * decision->tuning.seconds;
    // Half of the output is the record log, which is written behind the stepping. The other half
    // is its copy in the result file, which follows.
    const double half = (double)plan->disk_bytes / 2 / DISK_BYTES_PER_SECOND;
    return (struct estimate){
        .setup = raster_seconds(&plan->shape, decision->request.forced.cpu_threads) +
                 runs * engine_seconds(decision),
        .stepping = stepping,
        .output = fmax(half - stepping, 0) + half + PUBLISH_SECONDS,
    };
}
