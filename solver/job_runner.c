#include "solver/job_runner.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/log.h"
#include "model/shapes/upload.h"
#include "model/sources/source.h"
#include "solver/export.h"
#include "solver/protocol.h"
#include "solver/saved_job.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double SETUP_SECONDS_PER_UPLOAD_BYTE =
    1e-6; // at the slowest; a triangle has 50 or more

static bool has_code(const struct error *error, const char *code) {
    return strcmp(error->code, code) == 0;
}

static bool read_input(struct runner *runner, struct error *error) {
    char path[PATH_MAX];
    if (!file_path(path, runner->order->folder, WORKER_INPUT_FILE, error))
        return false;
    runner->input = malloc(LIMIT_BODY_BYTES + 1);
    if (!runner->input)
        return error_no_memory(error);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return file_error(error, "open", path);
    const int64_t size = file_read_at(fd, runner->input, LIMIT_BODY_BYTES + 1, 0, path, error);
    (void)close(fd);
    if (size > LIMIT_BODY_BYTES)
        return error_set(error, "too_large", "%s has over %d bytes", path, LIMIT_BODY_BYTES);
    runner->input_size = (size_t)size;
    return size >= 0;
}

static void take_setup_warnings(struct runner *runner) {
    struct warnings *more = &runner->setup->warnings;
    for (int64_t i = 0; i < more->count; i++)
        warn(&runner->warnings, more->items[i].code, more->items[i].path, "%s",
             more->items[i].message);
    more->count = more->left_out = 0;
    reporter_warnings(runner->reporter, &runner->warnings);
}

static bool build_problem(struct runner *runner, struct error *error) {
    char files[PATH_MAX];
    if (!file_path(files, runner->order->folder, WORKER_FILES_FOLDER, error))
        return false;
    // Planning reads the uploads too, so their triangles and voxels are not counted yet.
    runner->upload_seconds = SETUP_SECONDS_PER_UPLOAD_BYTE *
                             (double)upload_bytes_named(runner->input, runner->input_size, files);
    reporter_progress(runner->reporter, &runner->status, runner->upload_seconds);
    runner->plan = plan_create(runner->input, runner->input_size, files, error);
    if (!runner->plan)
        return false;
    const int64_t *cells = runner->plan->cells;
    runner->status.stats.cells = cells[0] * cells[1] * cells[2];
    runner_expect_setup_work(runner);
    runner->setup = setup_create(runner->plan, error);
    if (!runner->setup || !saved_job_find_run(runner, error))
        return false;
    if (!runner->checkpoint) { // which has these warnings, and more
        runner->warnings = runner->plan->warnings;
        take_setup_warnings(runner);
    }
    runner->results = results_create(runner->plan, error);
    return runner->results != NULL;
}

// The worker of a daemon that was killed may hold the folder's lock for a moment more.
static bool open_logs(struct runner *runner, struct error *error) {
    const char *folder = runner->order->folder;
    runner->description = record_description_take_json(plan_describe_log(runner->plan), error);
    if (!runner->description)
        return false;
    runner_expect_disk_work(runner, runner->plan->disk_bytes);
    const double deadline = clock_seconds() + DISK_STALL_SECONDS;
    while (runner_goes_on(runner, error)) {
        runner->log = record_writer_open(folder, runner->description, error);
        if (runner->log || !has_code(error, "locked") || clock_seconds() > deadline)
            break;
        usleep(WORKER_NOTICE_MS * 1000);
    }
    runner->snapshots =
        runner->log ? snapshot_writer_open(folder, runner->description, error) : NULL;
    return runner->snapshots != NULL;
}

static struct engine *engine_on(const struct device *device, const struct runner *runner,
                                struct decision *decision, struct error *error) {
    runner_expect_setup_work(runner);
    return device_create_engine(device, &runner->plan->shape, runner->plan->steps,
                                &runner->setup->problem, decision, error);
}

static bool create_engine(struct runner *runner, struct error *error) {
    struct decision decision;
    runner->engine = engine_on(runner->device, runner, &decision, error);
    // Another card or other settings may favour another order than the checkpoint's.
    if (runner->engine && runner->checkpoint &&
        decision.report.row_axis != runner->saved_row_axis) {
        struct device turned = *runner->device;
        turned.options.row_axis = runner->saved_row_axis;
        engine_destroy(runner->engine);
        runner->engine = engine_on(&turned, runner, &decision, error);
    }
    if (!runner->engine)
        return false;
    const char *engine = engine_kind_name(decision.tuning.options.kind);
    if (engine != runner->status.stats.engine) // a further run only repeats the first one's choice
        reporter_tuning(runner->reporter, &decision);
    runner->status.stats.engine = engine;
    runner->status.stats.memory_bytes = engine_memory_bytes(runner->engine);
    return true;
}

static bool set_up(struct runner *runner, struct error *error) {
    const double start = clock_seconds();
    const bool ok = read_input(runner, error) && saved_job_open(runner, error) &&
                    build_problem(runner, error) && open_logs(runner, error) &&
                    create_engine(runner, error);
    runner->status.stats.setup_seconds += clock_seconds() - start;
    runner->pacing =
        (struct pacing){.interval = runner->order->checkpoint_seconds, .since = clock_seconds()};
    return ok;
}

static bool set_up_next_run(struct runner *runner, struct error *error) {
    const double start = clock_seconds();
    runner_expect_setup_work(runner);
    engine_destroy(runner->engine);
    runner->engine = NULL;
    const bool ok = runner_goes_on(runner, error) && setup_next_run(runner->setup, error) &&
                    create_engine(runner, error);
    take_setup_warnings(runner);
    runner->status.stats.setup_seconds += clock_seconds() - start;
    return ok;
}

// Once is enough, however many runs end this way.
static void warn_of_stop(struct runner *runner, enum watch_verdict verdict) {
    const double wanted = runner->plan->job.run.decay, reached = runner->status.decay;
    if (runner->warned_of_stop)
        return;
    if (verdict == WATCH_STATIC)
        warn(&runner->warnings, "static_residue", "/run/decay",
             "the run stopped once its waves had decayed, but a static field with %.2g of the peak "
             "energy stays; a waveform with no mean, such as ricker or pulse, leaves none",
             reached);
    else if (verdict == WATCH_RUNNING && wanted > 0 && reached > wanted)
        warn(&runner->warnings, "not_decayed", "/run/decay",
             "at the last step the energy was still %.2g of its peak, not %g; make the run longer",
             reached, wanted);
    else
        return;
    runner->warned_of_stop = true;
}

static bool collect_results(struct runner *runner, enum watch_verdict verdict,
                            struct error *error) {
    const struct finished_run run = {
        .setup = runner->setup,
        .engine = runner->engine,
        .number = runner->setup->run,
        .steps = runner->status.step,
        .verdict = verdict,
        .warnings = &runner->warnings,
        .reporter = runner->reporter,
        .status = &runner->status,
        .cancel = &runner->order->cancel,
    };
    runner_expect_setup_work(runner);
    const double start = clock_seconds();
    const bool ok = results_collect(runner->results, &run, error);
    runner->status.stats.results_seconds += clock_seconds() - start;
    return ok;
}

static bool advance(struct runner *runner, enum watch_verdict *verdict, struct error *error) {
    const struct stepper_run run = {
        .setup = runner->setup,
        .engine = runner->engine,
        .is_cuda = runner->device->is_cuda,
        .blocking = (runner->device->options.without & WITHOUT_RING) != 0,
        .log = runner->log,
        .snapshots = runner->snapshots,
        .reporter = runner->reporter,
        .cancel = &runner->order->cancel,
        .status = &runner->status,
        .rest = saved_job_rest(runner),
    };
    stepper_destroy(runner->stepper);
    runner->stepper = stepper_create(&run);
    if (!runner->stepper)
        return error_no_memory(error);
    return (!runner->checkpoint || saved_job_restore(runner, error)) &&
           stepper_advance(runner->stepper, verdict, error);
}

static bool make_run(struct runner *runner, struct error *error) {
    enum watch_verdict verdict;
    if (!advance(runner, &verdict, error) ||
        !snapshot_writer_seal(runner->snapshots, runner->setup->run, error))
        return false;
    runner->ran_to_last_step |= verdict == WATCH_RUNNING;
    runner->worst_decay = fmax(runner->worst_decay, runner->status.decay);
    warn_of_stop(runner, verdict);
    const int64_t warning_count = runner->warnings.count;
    const bool ok = collect_results(runner, verdict, error);
    if (runner->warned_of_stop || runner->warnings.count > warning_count)
        reporter_warnings(runner->reporter, &runner->warnings);
    return ok;
}

static bool step(struct runner *runner, struct error *error) {
    bool ok = make_run(runner, error);
    while (ok && runner->setup->run + 1 < job_run_count(&runner->plan->job))
        ok = set_up_next_run(runner, error) && make_run(runner, error);
    return ok;
}

// A job that stopped early has only its logs to show.
static void sync_logs(struct runner *runner) {
    runner_expect_disk_work(runner, runner->plan->disk_bytes);
    const double start = clock_seconds();
    struct error error;
    if (!snapshot_writer_sync(runner->snapshots, &error) ||
        !record_writer_sync(runner->log, &error))
        log_warning("%s", error.message);
    runner->status.stats.sync_seconds += clock_seconds() - start;
}

static struct job_end end_of_failure(const struct runner *runner, const struct error *error) {
    if (has_code(error, "cancelled"))
        return (struct job_end){.state = "cancelled"};
    if (has_code(error, "paused"))
        return (struct job_end){.state = "paused"};
    if (has_code(error, "device_memory") && !runner->engine)
        return (struct job_end){.state = "deferred", .error = error};
    return (struct job_end){
        .state = "failed", .error = error, .exiting = has_code(error, "device_fault")};
}

static struct runner begin(const struct device *device, const struct order *order,
                           struct reporter *reporter) {
    return (struct runner){
        .device = device,
        .order = order,
        .reporter = reporter,
        .worst_decay = NAN,
        .status = {.phase = PHASE_SETUP, .decay = NAN, .stats.device = device->id},
    };
}

// A checkpoint's damage may show when much is overwritten already, so all is set up afresh. Each
// time round there is one checkpoint less.
static bool run_from_soundest(struct runner *runner, struct error *error) {
    while (!set_up(runner, error) || !step(runner, error)) {
        if (!has_code(error, "bad_checkpoint"))
            return false;
        log_warning("job %" PRId64 " goes back before a checkpoint that it cannot use: %s",
                    runner->order->job, error->message);
        if (!checkpoint_discard_newest(runner->order->folder, error))
            return false;
        runner_release(runner);
        *runner = begin(runner->device, runner->order, runner->reporter);
    }
    return export_results(runner, error);
}

// Those of a newer version are left for it.
static void remove_checkpoints(struct runner *runner, struct job_end end) {
    if (strcmp(end.state, "paused") == 0 || strcmp(end.state, "deferred") == 0 ||
        (end.error && (has_code(end.error, "newer_format") || has_code(end.error, "locked"))))
        return;
    runner_expect_disk_work(runner, 0);
    struct error error;
    if (!checkpoint_remove(runner->order->folder, &error))
        log_warning("%s", error.message);
    runner->status.is_saved = false;
}

bool run_job(const struct device *device, const struct order *order, FILE *out) {
    struct runner runner = begin(device, order, reporter_start(out, order));
    if (!runner.reporter) {
        log_error("cannot start a thread");
        return false;
    }
    struct error error = {0};
    const bool ok = export_was_done(&runner) || run_from_soundest(&runner, &error);
    const struct job_end end =
        ok ? (struct job_end){.state = "succeeded", .stop_reason = runner_stop_reason(&runner)}
           : end_of_failure(&runner, &error);
    if (!ok && runner.snapshots && (has_code(&error, "cancelled") || has_code(&error, "diverged")))
        sync_logs(&runner);
    remove_checkpoints(&runner, end);
    record_writer_close(runner.log);
    runner.log = NULL;
    reporter_progress(runner.reporter, &runner.status, 0);
    inbox_order_done();
    reporter_end(runner.reporter, end);
    // Freeing gigabytes takes a while, and nobody need wait for it.
    if (!end.exiting)
        runner_release(&runner);
    return !end.exiting;
}
