// The run loop: takes an engine from step 0 to where the watch stops it, and logs its output.
#ifndef FDTD_SOLVER_STEPPER_H
#define FDTD_SOLVER_STEPPER_H

#include "kernels/engine.h"
#include "model/setup.h"
#include "solver/reporter.h"
#include "solver/watch.h"
#include "storage/records/snapshot_writer.h"
#include "storage/records/writer.h"

struct stepper_run {
    struct setup *setup; // in the job's last run, its problem is released on the way
    struct engine *engine;
    bool is_cuda;
    bool blocking; // no pass begins until the output of the last is written: see WITHOUT_RING
    struct record_writer *log;
    struct snapshot_writer *snapshots;
    struct reporter *reporter;
    const atomic_bool *cancel;
    struct job_status *status; // kept up to date
};

// True if the run reached its end, and *verdict says which. Errors are "cancelled", "diverged", and
// those of the engine and the logs. The logs are neither sealed nor synced.
bool stepper_run(const struct stepper_run *run, enum watch_verdict *verdict, struct error *error);

#endif
