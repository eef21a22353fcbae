#include "solver/stepper.h"

#include "common/checked.h"
#include "common/clock.h"
#include "model/sources/source.h"
#include "solver/divergence.h"
#include "solver/drain.h"
#include "solver/survey.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// One batch runs and the others wait behind it, so the card never idles.
enum { CUDA_BATCHES_IN_FLIGHT = 3 };
static_assert((CUDA_BATCHES_IN_FLIGHT - 1) * ENGINE_MAX_BATCH_STEPS <= WATCH_LAG_STEPS,
              "the watch must have spoken before a batch that it concerns is submitted");
static_assert((int)WATCH_CHECK_STEPS <= (int)ENGINE_MAX_BATCH_STEPS, "a check may end each batch");

static const double BATCH_SECONDS = 0.4; // at most, where a step allows it: cancel waits for it
static const double CPU_CELLS_PER_SECOND = 1e8, CUDA_CELLS_PER_SECOND = 1e10; // until measured
static const double GRACE_FACTOR = 50; // how much slower than that a busy machine may get

struct stepper {
    const struct stepper_run *run;
    struct watch watch;
    struct probe_recorder *recorder;
    struct field_change *change; // if the run has a decay rule
    struct drain *drain;
    double *signals;

    int64_t submitted_steps;
    int64_t submitted, finished; // batches
    bool measures_energy[CUDA_BATCHES_IN_FLIGHT];
    bool releases_problem; // no later run needs it
    double start_time;     // as if the job's runs had followed each other without a break
    double assumed_step_seconds, step_seconds; // the second follows the recent batches
};

static int64_t batch_steps(const struct stepper *stepper) {
    const int64_t steps = (int64_t)fmin(BATCH_SECONDS / stepper->step_seconds, WATCH_CHECK_STEPS);
    return watch_even_interval(size_max(steps, stepper->run->is_cuda ? ENGINE_STEP_QUANTUM : 1));
}

static void report(const struct stepper *stepper) {
    const double batch_seconds =
        (double)batch_steps(stepper) * fmax(stepper->step_seconds, stepper->assumed_step_seconds);
    reporter_progress(stepper->run->reporter, stepper->run->status, GRACE_FACTOR * batch_seconds);
}

static int64_t next_halt(const struct stepper *stepper) {
    return size_min(stepper->watch.stop_step, stepper->watch.look_step);
}

static bool submit_batch(struct stepper *stepper, struct error *error) {
    const struct stepper_run *run = stepper->run;
    const int64_t first = stepper->submitted_steps, length = batch_steps(stepper);
    const int64_t check = watch_next_check(&stepper->watch, first);
    const int64_t end =
        size_min((first / length + 1) * length, size_min(check, next_halt(stepper)));
    setup_signals(run->setup, first, end - first, stepper->signals);
    if (!drain_reserve_slot(stepper->drain, &run->status->stats.output_wait_seconds, error) ||
        !engine_submit(run->engine, end - first, stepper->signals, end == check, error))
        return false;
    drain_submitted(stepper->drain);
    stepper->measures_energy[stepper->submitted++ % CUDA_BATCHES_IN_FLIGHT] = end == check;
    stepper->submitted_steps = end;
    return true;
}

static bool finish_batch(struct stepper *stepper, struct error *error) {
    const struct stepper_run *run = stepper->run;
    // Unmapping gigabytes takes a while, so it is left until the device has work.
    if (stepper->releases_problem)
        setup_release_problem(run->setup);
    stepper->releases_problem = false;

    struct engine_output output;
    if (!engine_wait(run->engine, stepper->finished, &output, error))
        return false;
    struct job_stats *stats = &run->status->stats;
    stats->steps += output.steps;
    run->status->step += output.steps;
    const double batch_seconds = clock_seconds() - stepper->start_time - stats->stepping_seconds;
    stats->stepping_seconds += batch_seconds;
    stepper->step_seconds = (stepper->step_seconds + batch_seconds / (double)output.steps) / 2;
    if (stepper->measures_energy[stepper->finished++ % CUDA_BATCHES_IN_FLIGHT])
        watch_energy(&stepper->watch, run->status->step, output.energy);
    run->status->decay = watch_decay(&stepper->watch);
    report(stepper);
    return true;
}

static bool look_at_fields(struct stepper *stepper, struct error *error) {
    double change;
    if (!field_change_measure(stepper->change, stepper->run->engine, &change, error))
        return false;
    if (watch_fields(&stepper->watch, change))
        field_change_rebase(stepper->change);
    return true;
}

static bool advance(struct stepper *stepper, struct error *error) {
    const struct stepper_run *run = stepper->run;
    const int64_t most_in_flight = run->is_cuda ? CUDA_BATCHES_IN_FLIGHT : 1;
    bool ok = true;
    while (ok) {
        const int64_t in_flight = stepper->submitted - stepper->finished;
        if (watch_diverged(&stepper->watch)) {
            divergence_describe(run->setup->plan, run->engine, &stepper->watch, error);
            return false;
        }
        // Batches in flight reach the log anyway, so their steps must be counted first.
        const bool cancelled = atomic_load(run->cancel);
        if (cancelled && in_flight == 0)
            return error_set(error, "cancelled", "the job was cancelled");
        if (!cancelled && in_flight < most_in_flight &&
            stepper->submitted_steps < next_halt(stepper))
            ok = submit_batch(stepper, error);
        else if (in_flight > 0)
            ok = finish_batch(stepper, error);
        else if (stepper->submitted_steps < stepper->watch.stop_step)
            ok = look_at_fields(stepper, error);
        else
            return true;
    }
    return false;
}

static bool advance_and_record(struct stepper *stepper, struct error *error) {
    const struct stepper_run *run = stepper->run;
    stepper->drain = drain_start(run->setup, run->engine, stepper->recorder, run->reporter, error);
    if (!stepper->drain)
        return false;
    run->status->phase = PHASE_STEPPING;
    run->status->run = run->setup->run;
    run->status->step = 0;
    run->status->decay = NAN;
    report(stepper);
    stepper->start_time = clock_seconds() - run->status->stats.stepping_seconds;
    bool ok = advance(stepper, error);
    // Nothing may hide a fault, after which the process has to end.
    struct error drain_error;
    if (!drain_finish(stepper->drain, &drain_error)) {
        if (ok || strcmp(error->code, "device_fault") != 0)
            *error = drain_error;
        ok = false;
    }
    ok = ok && probe_recorder_finish(stepper->recorder, error);
    run->status->stats.stepping_seconds = clock_seconds() - stepper->start_time;
    return ok;
}

bool stepper_run(const struct stepper_run *run, enum watch_verdict *verdict, struct error *error) {
    const struct plan *plan = run->setup->plan;
    const struct problem *problem = &run->setup->problem;
    const bool may_decay = plan->job.run.decay > 0;
    struct stepper stepper = {
        .run = run,
        .watch = watch_start((struct watch_rules){.steps = plan->steps,
                                                  .source_steps = plan->source_steps,
                                                  .transit_steps = plan->transit_steps,
                                                  .decay = plan->job.run.decay}),
        .releases_problem = run->setup->run + 1 == job_run_count(&plan->job),
        .recorder = probe_recorder_create(run->setup, run->log),
        .change = may_decay ? field_change_create(problem) : NULL,
        .signals = calloc(problem->signal_count + 1, sizeof(double[ENGINE_MAX_BATCH_STEPS])),
        .assumed_step_seconds = (double)run->status->stats.cells /
                                (run->is_cuda ? CUDA_CELLS_PER_SECOND : CPU_CELLS_PER_SECOND),
    };
    stepper.step_seconds = stepper.assumed_step_seconds;
    const bool ok = stepper.recorder && stepper.signals && (stepper.change || !may_decay)
                        ? advance_and_record(&stepper, error)
                        : error_no_memory(error);
    *verdict = stepper.watch.verdict;
    free(stepper.signals);
    field_change_destroy(stepper.change);
    probe_recorder_destroy(stepper.recorder);
    return ok;
}
