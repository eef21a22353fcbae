#include "solver/runner.h"

#include <stdlib.h>

// The slowest that work which cannot be divided may go.
static const double SETUP_SECONDS_PER_CELL = 1e-6, SETUP_SECONDS_PER_CELL_AND_OBJECT = 2e-8;
static const double DISK_BYTES_PER_SECOND = 1e6;

void runner_expect_setup_work(const struct runner *runner) {
    const double seconds_per_cell =
        SETUP_SECONDS_PER_CELL +
        SETUP_SECONDS_PER_CELL_AND_OBJECT * (double)runner->plan->job.object_count;
    reporter_progress(runner->reporter, &runner->status,
                      runner->upload_seconds +
                          seconds_per_cell * (double)runner->status.stats.cells);
}

void runner_expect_disk_work(const struct runner *runner, int64_t bytes) {
    reporter_progress(runner->reporter, &runner->status,
                      DISK_STALL_SECONDS + (double)bytes / DISK_BYTES_PER_SECOND);
}

bool runner_goes_on(const struct runner *runner, struct error *error) {
    return !atomic_load(&runner->order->cancel) ||
           error_set(error, "cancelled", "the job was cancelled");
}

const char *runner_stop_reason(const struct runner *runner) {
    return runner->ran_to_last_step ? "steps" : "decay";
}

void runner_release(struct runner *runner) {
    checkpoint_close(runner->checkpoint);
    stepper_destroy(runner->stepper);
    snapshot_writer_close(runner->snapshots);
    record_writer_close(runner->log);
    free(runner->description);
    engine_destroy(runner->engine);
    results_destroy(runner->results);
    setup_destroy(runner->setup);
    plan_destroy(runner->plan);
    free(runner->input);
}
