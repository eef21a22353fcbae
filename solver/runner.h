// A job in the worker's hands. job_runner.c takes it through its runs, saved_job.c saves and
// restores it, and export.c publishes its results.
#ifndef FDTD_SOLVER_RUNNER_H
#define FDTD_SOLVER_RUNNER_H

#include "solver/device.h"
#include "solver/pacing.h"
#include "solver/results/results.h"
#include "solver/stepper.h"
#include "storage/checkpoints/checkpoint.h"

struct runner {
    const struct device *device;
    const struct order *order;
    struct reporter *reporter;
    struct job_status status;
    struct warnings warnings;
    bool ran_to_last_step; // in any run
    double worst_decay;    // of all runs
    bool warned_of_stop, warned_of_checkpoint;

    char *input;
    size_t input_size;
    double upload_seconds; // allowed for one reading of its meshes and voxels
    struct plan *plan;
    struct setup *setup;
    struct record_description *description;
    struct record_writer *log;
    struct snapshot_writer *snapshots;
    struct engine *engine;
    struct stepper *stepper;
    struct results *results;

    struct pacing pacing;
    struct checkpoint *checkpoint; // from which it goes on, until that is restored
    int saved_row_axis;
};

// The longest that a healthy disk may keep anybody waiting.
enum { DISK_STALL_SECONDS = 60 };

// Each reports progress, with the time that such work may take before the daemon calls it a hang.
void runner_expect_setup_work(const struct runner *runner);
void runner_expect_disk_work(const struct runner *runner, int64_t bytes);

// False, with the error "cancelled", once the job is.
bool runner_goes_on(const struct runner *runner, struct error *error);

// "steps" or "decay".
const char *runner_stop_reason(const struct runner *runner);

// Closes its files and frees all that it holds, but for the reporter.
void runner_release(struct runner *runner);

#endif
