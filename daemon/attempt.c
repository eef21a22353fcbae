#include "daemon/attempt.h"

#include "common/clock.h"
#include "common/log.h"
#include "daemon/worker.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A job that has to wait for room tries again after a delay that doubles between these.
#define FIRST_DELAY_SECONDS 0.5
#define LONGEST_DELAY_SECONDS 16.0

// The most of a running job's device time that a crash can make the daemon forget.
#define USAGE_STORE_SECONDS 60.0

static void store_start(void *context) {
    struct attempt *attempt = context;
    struct store *store = attempt->service->store;
    attempt->input =
        store_input(store, attempt->record.id, &attempt->input_length, &attempt->error);
    attempt->ok = attempt->input && store_update(store, &attempt->record, &attempt->error);
}

static void prepare(void *context) {
    struct attempt *attempt = context;
    const struct resources *resources = &attempt->service->resources;
    const struct job_input input = {.bytes = attempt->input, .length = attempt->input_length};
    struct job_record *record = &attempt->record;
    struct error *error = &attempt->error;
    attempt->ok = attempt->ok &&
                  admission_plan(resources, attempt->device, &input, record, error) &&
                  disk_claims_add(&attempt->service->disk_claims, attempt->slot, record, error) &&
                  state_folder_prepare_job(&resources->folder, record->id, &input, error);
}

static void report_prepared(void *context) {
    struct attempt *attempt = context;
    free(attempt->input);
    attempt->prepared.send(attempt->prepared.context, attempt->ok ? NULL : &attempt->error);
}

static void start_stored(void *context) {
    struct attempt *attempt = context;
    attempt->task = (struct task){.work = prepare, .done = report_prepared, .context = attempt};
    service_defer(attempt->service, LANE_PLANS, &attempt->task);
}

// A job that was turned away before stays queued to its users until it has got its memory.
static void show(struct attempt *attempt) {
    struct entry *entry = attempt->entry;
    if (entry->deferral && !attempt->record.parts[JOB_STATS])
        return;
    if (entry->record.state == JOB_QUEUED)
        log_info("job %" PRId64 " runs on %s", entry->record.id, attempt->device->id);
    free(entry->deferral);
    entry->deferral = NULL;
    ledger_show(attempt->service->ledger, entry, &attempt->record);
}

void attempt_begin(struct attempt *attempt, struct entry *entry, struct reply prepared) {
    entry->claimed = true;
    attempt->entry = entry;
    attempt->prepared = prepared;
    attempt->began_at = attempt->charged_at = attempt->usage_stored_at = clock_seconds();
    struct job_record *record = &attempt->record;
    job_record_copy(&attempt->before, &entry->record);
    job_record_copy(record, &entry->record);
    record->state = JOB_RUNNING;
    record->attempts++;
    if (!record->started)
        record->started = clock_date();
    (void)snprintf(record->backend, sizeof record->backend, "%s", attempt->device->backend);
    show(attempt);
    attempt->task = (struct task){.work = store_start, .done = start_stored, .context = attempt};
    service_defer(attempt->service, LANE_STORE, &attempt->task);
}

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

void attempt_tick(struct attempt *attempt) {
    const double now = clock_seconds();
    attempt->entry->share->used_seconds += now - attempt->charged_at;
    attempt->charged_at = now;
    if (now < attempt->usage_stored_at + USAGE_STORE_SECONDS)
        return;
    attempt->usage_stored_at = now;
    ledger_store_usage(attempt->service->ledger, attempt->entry);
}

// It reads the entry's record, as the attempt's own may be a helper thread's.
double attempt_seconds_left(const struct attempt *attempt) {
    if (!attempt->entry)
        return 0;
    const json_t *progress = attempt->entry->record.parts[JOB_PROGRESS];
    return progress ? number(progress, "eta_seconds") : attempt->entry->turn.seconds;
}

static void take_part(struct job_record *record, enum job_part part, const json_t *message,
                      const char *key) {
    json_t *value = json_object_get(message, key);
    if (value && !json_is_null(value))
        job_record_set(record, part, json_incref(value));
}

// The time left, from the speed so far, or from the plan until there is one.
static double seconds_left(const struct job_record *record, double fraction) {
    const double spent = number(record->parts[JOB_STATS], "stepping_seconds");
    const double whole = fraction > 0 && spent > 0
                             ? spent / fraction
                             : number(record->parts[JOB_PLAN], "estimated_seconds");
    return whole * (1 - fraction);
}

static void take_progress(struct job_record *record, const json_t *message, bool complete) {
    take_part(record, JOB_STATS, message, "stats");
    const json_int_t step = json_integer_value(json_object_get(message, "step"));
    const json_int_t run = json_integer_value(json_object_get(message, "run"));
    const json_t *plan = record->parts[JOB_PLAN];
    const double runs_done = (double)run + fmin((double)step / number(plan, "steps"), 1);
    const double fraction = complete ? 1 : fmin(runs_done / fmax(number(plan, "runs"), 1), 1);
    json_t *progress =
        json_pack("{s:I, s:I, s:f, s:f, s:O?, s:O?}", "run", run, "step", step, "fraction",
                  fraction, "eta_seconds", seconds_left(record, fraction), "decay",
                  json_object_get(message, "decay"), "phase", json_object_get(message, "phase"));
    if (progress)
        job_record_set(record, JOB_PROGRESS, progress);
}

void attempt_progress(struct attempt *attempt, const json_t *message) {
    take_progress(&attempt->record, message, false);
    show(attempt);
}

void attempt_warnings(struct attempt *attempt, const json_t *message) {
    take_part(&attempt->record, JOB_WARNINGS, message, "warnings");
    show(attempt);
}

void attempt_tuning(struct attempt *attempt, const json_t *message) {
    take_part(&attempt->record, JOB_TUNING, message, "tuning");
    show(attempt);
}

static void give_back(struct attempt *attempt, const struct job_record *record) {
    attempt_tick(attempt);
    disk_claims_drop(&attempt->service->disk_claims, attempt->slot);
    ledger_release(attempt->service->ledger, attempt->entry, record);
    attempt->entry = NULL;
    job_record_clear(&attempt->before);
    job_record_clear(&attempt->record);
}

static void finish(struct attempt *attempt, enum job_state state, const struct error *cause) {
    struct job_record *record = &attempt->record;
    json_t *progress = json_copy(record->parts[JOB_PROGRESS]);
    if (json_object_update_new(
            progress, json_pack("{s:o, s:n}", "eta_seconds",
                                state == JOB_SUCCEEDED ? json_real(0) : json_null(), "phase")) == 0)
        job_record_set(record, JOB_PROGRESS, json_incref(progress));
    json_decref(progress);
    ledger_mark_ended(record, state, cause);
    give_back(attempt, record);
}

void attempt_fail(struct attempt *attempt, const struct error *cause) {
    finish(attempt, attempt->entry->cancel_wanted ? JOB_CANCELLED : JOB_FAILED, cause);
}

void attempt_abandon(struct attempt *attempt) {
    if (attempt->entry->cancel_wanted) {
        finish(attempt, JOB_CANCELLED, NULL);
        return;
    }
    attempt->record.attempts--;
    ledger_mark_queued(&attempt->record);
    give_back(attempt, &attempt->record);
}

static bool will_pass(const struct error *cause) {
    return strcmp(cause->code, "device_memory") == 0 || strcmp(cause->code, "disk_full") == 0;
}

// A pause after which an owner's tries in vain fill at most half the time, however many of their
// jobs wait, so that those which fit get the rest.
static double least_pause(const struct attempt *attempt, double now) {
    double waiting = 0;
    for (struct turn *turn = attempt->entry->share->first; turn; turn = turn->next)
        waiting += entry_of(turn)->deferral != NULL;
    return 2 * fmax(waiting, 1) * (now - attempt->began_at);
}

void attempt_refuse(struct attempt *attempt, const struct error *cause) {
    struct entry *entry = attempt->entry;
    if (will_pass(cause) && !entry->deferral) {
        log_info("job %" PRId64 " waits: %s", entry->record.id, cause->message);
        entry->deferral = calloc(1, sizeof *entry->deferral);
    }
    struct deferral *deferral = entry->deferral;
    if (!will_pass(cause) || !deferral) {
        attempt_fail(attempt, cause);
        return;
    }
    const double now = clock_seconds();
    if (now >= deferral->until) {
        deferral->slots = 0;
        deferral->delay =
            fmin(fmax(2 * deferral->delay, FIRST_DELAY_SECONDS), LONGEST_DELAY_SECONDS);
    }
    deferral->until = now + fmax(deferral->delay, least_pause(attempt, now));
    deferral->slots |= UINT64_C(1) << (unsigned)attempt->slot;
    deferral->reason = *cause;
    // A job that got as far as the worker would fit the device if that were empty.
    double *since =
        &deferral->short_since[attempt->device - attempt->service->resources.devices.items];
    if (attempt->ok && *since == 0)
        *since = now;
    give_back(attempt, &attempt->before);
}

void attempt_end(struct attempt *attempt, const json_t *message) {
    const char *state = message_text(message, "state");
    const bool succeeded = strcmp(state, "succeeded") == 0;
    struct error cause;
    message_error(json_object_get(message, "error"), &cause);
    take_progress(&attempt->record, message, succeeded);
    take_part(&attempt->record, JOB_STOP_REASON, message, "stop_reason");
    if (succeeded)
        finish(attempt, JOB_SUCCEEDED, NULL);
    else if (strcmp(state, "cancelled") == 0)
        finish(attempt, JOB_CANCELLED, NULL);
    else if (strcmp(state, "deferred") == 0)
        attempt_refuse(attempt, &cause);
    else
        finish(attempt, JOB_FAILED, &cause);
}
