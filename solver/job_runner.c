#include "solver/job_runner.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/log.h"
#include "model/shapes/upload.h"
#include "model/sources/source.h"
#include "solver/protocol.h"
#include "solver/results/results.h"
#include "solver/stepper.h"
#include "storage/results/writer.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The slowest that work which cannot be divided may go, before the daemon calls it a hang.
static const double SETUP_SECONDS_PER_CELL = 1e-6, SETUP_SECONDS_PER_CELL_AND_OBJECT = 2e-8;
static const double SETUP_SECONDS_PER_UPLOAD_BYTE = 1e-6; // a triangle has 50 or more
static const double DISK_BYTES_PER_SECOND = 1e6, DISK_STALL_SECONDS = 60;

struct runner {
    const struct device *device;
    const struct order *order;
    struct reporter *reporter;
    struct job_status status;
    struct warnings warnings;
    bool ran_to_last_step; // in any run
    double worst_decay;    // of all runs
    bool warned_of_stop;

    char *input;
    size_t input_size;
    double upload_seconds; // allowed for one reading of its meshes and voxels
    struct plan *plan;
    struct setup *setup;
    struct record_description *description;
    struct record_writer *log;
    struct snapshot_writer *snapshots;
    struct engine *engine;
    struct results *results;
};

static bool has_code(const struct error *error, const char *code) {
    return strcmp(error->code, code) == 0;
}

static bool not_cancelled(const struct runner *runner, struct error *error) {
    return !atomic_load(&runner->order->cancel) ||
           error_set(error, "cancelled", "the job was cancelled");
}

static void expect_setup_work(const struct runner *runner) {
    const double seconds_per_cell =
        SETUP_SECONDS_PER_CELL +
        SETUP_SECONDS_PER_CELL_AND_OBJECT * (double)runner->plan->job.object_count;
    reporter_progress(runner->reporter, &runner->status,
                      runner->upload_seconds +
                          seconds_per_cell * (double)runner->status.stats.cells);
}

static void expect_disk_work(const struct runner *runner) {
    reporter_progress(runner->reporter, &runner->status,
                      DISK_STALL_SECONDS +
                          (double)runner->plan->disk_bytes / DISK_BYTES_PER_SECOND);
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
    expect_setup_work(runner);
    runner->setup = setup_create(runner->plan, error);
    if (!runner->setup)
        return false;
    runner->warnings = runner->plan->warnings;
    take_setup_warnings(runner);
    runner->results = results_create(runner->plan, error);
    return runner->results != NULL;
}

// The worker of a daemon that was killed may hold the folder's lock for a moment more.
static bool open_logs(struct runner *runner, struct error *error) {
    const char *folder = runner->order->folder;
    runner->description = record_description_take_json(plan_describe_log(runner->plan), error);
    if (!runner->description)
        return false;
    expect_disk_work(runner);
    const double deadline = clock_seconds() + DISK_STALL_SECONDS;
    while (not_cancelled(runner, error)) {
        runner->log = record_writer_open(folder, runner->description, error);
        if (runner->log || !has_code(error, "locked") || clock_seconds() > deadline)
            break;
        usleep(WORKER_NOTICE_MS * 1000);
    }
    runner->snapshots =
        runner->log ? snapshot_writer_open(folder, runner->description, error) : NULL;
    return runner->snapshots != NULL;
}

static bool create_engine(struct runner *runner, struct error *error) {
    expect_setup_work(runner);
    struct decision decision;
    runner->engine = device_create_engine(runner->device, &runner->plan->shape, runner->plan->steps,
                                          &runner->setup->problem, &decision, error);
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
    const bool ok = read_input(runner, error) && build_problem(runner, error) &&
                    open_logs(runner, error) && create_engine(runner, error);
    runner->status.stats.setup_seconds = clock_seconds() - start;
    return ok;
}

static bool set_up_next_run(struct runner *runner, struct error *error) {
    const double start = clock_seconds();
    expect_setup_work(runner);
    engine_destroy(runner->engine);
    runner->engine = NULL;
    const bool ok = not_cancelled(runner, error) && setup_next_run(runner->setup, error) &&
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
    expect_setup_work(runner);
    const double start = clock_seconds();
    const bool ok = results_collect(runner->results, &run, error);
    runner->status.stats.results_seconds += clock_seconds() - start;
    return ok;
}

static bool make_run(struct runner *runner, struct error *error) {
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
    };
    enum watch_verdict verdict;
    if (!stepper_run(&run, &verdict, error) ||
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

static const char *stop_reason(const struct runner *runner) {
    return runner->ran_to_last_step ? "steps" : "decay";
}

static bool step(struct runner *runner, struct error *error) {
    bool ok = make_run(runner, error);
    while (ok && runner->setup->run + 1 < job_run_count(&runner->plan->job))
        ok = set_up_next_run(runner, error) && make_run(runner, error);
    if (!ok)
        return false;
    runner->status.phase = PHASE_EXPORT;
    runner->status.decay = runner->worst_decay;
    expect_disk_work(runner);
    const double start = clock_seconds();
    ok = record_writer_seal(runner->log, error);
    runner->status.stats.sync_seconds = clock_seconds() - start;
    return ok;
}

static bool publish(const struct runner *runner, struct result_writer *writer,
                    struct error *error) {
    json_t *attributes =
        json_pack("{s:f, s:o, s:o, s:o, s:s, s:o?}", "dt", runner->plan->dt, "plan",
                  plan_to_json(runner->plan), "stats", job_stats_to_json(&runner->status.stats),
                  "warnings", warnings_to_json(&runner->warnings), "stop_reason",
                  stop_reason(runner), "decay", json_real(runner->status.decay));
    if (!attributes)
        return error_no_memory(error);
    // The file cannot know how long it will have taken.
    (void)json_object_del(json_object_get(attributes, "stats"), "export_seconds");
    const bool ok = result_writer_publish(writer, attributes, error);
    json_decref(attributes);
    return ok;
}

static bool export_results(struct runner *runner, struct error *error) {
    expect_disk_work(runner);
    const double start = clock_seconds();
    struct result_writer *writer =
        result_writer_open(runner->order->folder, runner->input, runner->input_size, error);
    const bool ok =
        writer && result_writer_add_probes(writer, error) &&
        result_writer_add_snapshots(writer, runner->description, &runner->order->cancel, error) &&
        results_export(runner->results, writer, error) && publish(runner, writer, error);
    result_writer_close(writer);
    struct error removal;
    if (ok && !snapshot_writer_remove(runner->snapshots, &removal))
        log_warning("%s", removal.message);
    runner->status.stats.export_seconds = clock_seconds() - start;
    return ok;
}

// A job that stopped early has only its logs to show.
static void sync_logs(struct runner *runner) {
    expect_disk_work(runner);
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
    if (has_code(error, "device_memory") && !runner->engine)
        return (struct job_end){.state = "deferred", .error = error};
    return (struct job_end){
        .state = "failed", .error = error, .exiting = has_code(error, "device_fault")};
}

bool run_job(const struct device *device, const struct order *order, FILE *out) {
    struct runner runner = {
        .device = device,
        .order = order,
        .worst_decay = NAN,
        .reporter = reporter_start(out, order->job, &order->cancel),
        .status = {.phase = PHASE_SETUP, .decay = NAN, .stats.device = device->id},
    };
    if (!runner.reporter) {
        log_error("cannot start a thread");
        return false;
    }
    struct error error = {0};
    const bool ok =
        set_up(&runner, &error) && step(&runner, &error) && export_results(&runner, &error);
    if (!ok && runner.snapshots && (has_code(&error, "cancelled") || has_code(&error, "diverged")))
        sync_logs(&runner);
    const struct job_end end =
        ok ? (struct job_end){.state = "succeeded", .stop_reason = stop_reason(&runner)}
           : end_of_failure(&runner, &error);
    record_writer_close(runner.log);
    reporter_progress(runner.reporter, &runner.status, 0);
    inbox_order_done();
    reporter_end(runner.reporter, end);
    if (end.exiting)
        return false;

    // Freeing gigabytes takes a while, and nobody need wait for it.
    snapshot_writer_close(runner.snapshots);
    free(runner.description);
    if (runner.engine)
        engine_destroy(runner.engine);
    results_destroy(runner.results);
    if (runner.setup)
        setup_destroy(runner.setup);
    if (runner.plan)
        plan_destroy(runner.plan);
    free(runner.input);
    return true;
}
