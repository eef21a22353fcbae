#include "daemon/ledger.h"

#include "common/checked.h"
#include "common/clock.h"
#include "common/error_json.h"
#include "common/limit_table.h"
#include "common/log.h"
#include "daemon/entry_set.h"
#include "storage/jobs/turn_tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { RECENT_JOBS = 256, RETRY_SECONDS = 2 };

struct ledger {
    struct store *store;
    const struct resources *resources;
    struct helpers *helpers;
    struct api *api;

    struct entry_set known;
    struct turns turns;
    double faded_at;            // when the shares' device time last faded
    _Atomic int64_t disk_quota; // the setting, in bytes, where LANE_STORE may read it
    int64_t counts[JOB_STATES]; // of all jobs in the store
    int64_t arriving;           // submissions on their way to the store
    int64_t recent[RECENT_JOBS];
    int64_t ended_count;
    double retry_at; // for unsaved ends; 0 if there are none
};

// A change on its way to the store. It finds its entry again by the id, as that may be gone.
struct change {
    struct task task;
    struct ledger *ledger;
    struct job_record record;
    struct usage usage; // of its owner
    bool ok;
    struct error error;
    struct reply reply;

    // For a submission.
    struct job_record *submitted;
    const struct job_input *input;
    struct entry *fresh;
    bool has_room, repeated; // without room, `error` says why
};

// Jobs in memory

static void free_entry(struct entry *entry) {
    job_record_clear(&entry->record);
    free(entry->deferral);
    free(entry);
}

// With room in the set for it, and for the others that are arriving.
static struct entry *new_entry(struct ledger *ledger, const char *owner) {
    struct share *share = turns_share(&ledger->turns, owner);
    const int64_t room = ledger->known.count + ledger->arriving + 1;
    struct entry *entry =
        share && entry_set_reserve(&ledger->known, room) ? calloc(1, sizeof *entry) : NULL;
    if (entry)
        entry->share = share;
    return entry;
}

static void join_queue(struct ledger *ledger, struct entry *entry) {
    const struct job_record *record = &entry->record;
    entry->turn = (struct turn){
        .id = record->id,
        .priority = record->priority,
        .seconds = json_number_value(json_object_get(record->parts[JOB_PLAN], "estimated_seconds")),
    };
    turns_join(&ledger->turns, entry->share, &entry->turn);
}

static void remember(struct ledger *ledger, struct entry *entry, const struct job_record *queued) {
    job_record_copy(&entry->record, queued);
    entry_set_add(&ledger->known, queued->id, entry);
    join_queue(ledger, entry);
}

static void forget(struct ledger *ledger, struct entry *entry) {
    entry_set_remove(&ledger->known, entry->record.id);
    if (entry->record.state == JOB_QUEUED)
        turns_leave(&ledger->turns, entry->share, &entry->turn);
    free_entry(entry);
}

static void keep_as_recent(struct ledger *ledger, int64_t id) {
    int64_t *oldest = &ledger->recent[ledger->ended_count++ % RECENT_JOBS];
    struct entry *entry = ledger_find(ledger, *oldest);
    if (entry && !entry->unsaved)
        forget(ledger, entry);
    *oldest = id;
}

struct entry *ledger_find(const struct ledger *ledger, int64_t id) {
    return entry_set_find(&ledger->known, id);
}

int64_t ledger_count(const struct ledger *ledger, enum job_state state) {
    return ledger->counts[state];
}

struct turns *ledger_turns(struct ledger *ledger) {
    return &ledger->turns;
}

void ledger_show(struct ledger *ledger, struct entry *entry, const struct job_record *record) {
    const enum job_state before = entry->record.state;
    job_record_copy(&entry->record, record);
    if (before != record->state) {
        ledger->counts[before]--;
        ledger->counts[record->state]++;
        if (before == JOB_QUEUED)
            turns_leave(&ledger->turns, entry->share, &entry->turn);
        if (record->state == JOB_QUEUED)
            join_queue(ledger, entry);
        if (record->ended)
            keep_as_recent(ledger, record->id);
    }
    api_job_changed(ledger->api, record);
}

void ledger_mark_ended(struct job_record *record, enum job_state state, const struct error *error) {
    record->state = state;
    record->ended = clock_date();
    job_record_set(record, JOB_ERROR, error ? error_to_json(error) : NULL);
    log_info("job %" PRId64 " %s%s%s", record->id, job_state_name(state), error ? ": " : "",
             error ? error->message : "");
}

void ledger_mark_queued(struct job_record *record) {
    record->state = JOB_QUEUED;
    job_record_set(record, JOB_PROGRESS, NULL);
    job_record_set(record, JOB_STATS, NULL);
}

// Changes

static struct change *new_change(struct ledger *ledger, const struct job_record *record) {
    struct change *change = calloc(1, sizeof *change);
    if (change) {
        change->ledger = ledger;
        job_record_copy(&change->record, record);
    }
    return change;
}

static void defer(struct change *change, enum lane lane, void (*work)(void *),
                  void (*done)(void *)) {
    change->task = (struct task){.work = work, .done = done, .context = change};
    helpers_defer(change->ledger->helpers, lane, &change->task);
}

static void finish(void *context) {
    struct change *change = context;
    if (change->reply.send)
        change->reply.send(change->reply.context, change->ok ? NULL : &change->error);
    job_record_clear(&change->record);
    free(change);
}

static void reply_no_memory(struct reply reply) {
    struct error error;
    (void)error_no_memory(&error);
    reply.send(reply.context, &error);
}

bool ledger_check_disk_quota(const struct ledger *ledger, const char *owner, const char *upload,
                             int64_t bytes, struct error *error) {
    const int64_t quota = ledger->disk_quota;
    int64_t held;
    return quota == 0 ||
           (store_owner_bytes(ledger->store, owner, upload, &held, error) &&
            admission_check_quota(upload ? "the upload" : "the job", bytes, held, quota, error));
}

static bool check_queue(const struct ledger *ledger, const struct share *share,
                        struct error *error) {
    const int quota = ledger->resources->settings->quota_queued_jobs;
    if (quota > 0 && share->queued + share->arriving >= quota)
        return error_set(error, "queue_quota",
                         "each owner may have %d jobs queued, and %s has; submit again when some "
                         "have run, or cancel some",
                         quota, share->owner);
    return ledger->counts[JOB_QUEUED] + ledger->arriving < LIMIT_QUEUED_JOBS ||
           error_set(error, "queue_full",
                     "%d jobs are queued already; submit again when some have run",
                     LIMIT_QUEUED_JOBS);
}

static void store_submission(void *context) {
    struct change *change = context;
    const struct ledger *ledger = change->ledger;
    struct job_record *record = &change->record;
    struct error *error = &change->error;
    change->ok =
        store_find_repeat(ledger->store, change->submitted->owner, change->input, record, error);
    change->repeated = record->id != 0;
    if (!change->ok || change->repeated)
        return;
    const int64_t output = admission_disk_bytes(record);
    record->disk_bytes = size_add(output, (int64_t)change->input->length);
    change->ok = change->has_room &&
                 ledger_check_disk_quota(ledger, record->owner, NULL, record->disk_bytes, error) &&
                 admission_check_disk(ledger->resources, "the job's output", output, 0, error) &&
                 store_add(ledger->store, record, change->input, error);
}

static void submission_stored(void *context) {
    struct change *change = context;
    struct ledger *ledger = change->ledger;
    change->fresh->share->arriving--;
    ledger->arriving--;
    if (change->ok && !change->repeated) {
        remember(ledger, change->fresh, &change->record);
        ledger->counts[JOB_QUEUED]++;
        log_info("job %" PRId64 " queued by %s", change->record.id, change->record.owner);
    } else {
        free_entry(change->fresh);
    }
    job_record_copy(change->submitted, &change->record);
    finish(change);
}

void ledger_submit(struct ledger *ledger, struct job_record *record, const struct job_input *input,
                   struct reply reply) {
    struct entry *fresh = new_entry(ledger, record->owner);
    struct change *change = fresh ? new_change(ledger, record) : NULL;
    if (!change) {
        free(fresh);
        reply_no_memory(reply);
        return;
    }
    change->record.state = JOB_QUEUED;
    change->record.submitted = clock_date();
    change->reply = reply;
    change->submitted = record;
    change->input = input;
    change->fresh = fresh;
    change->has_room = check_queue(ledger, fresh->share, &change->error);
    ledger->arriving++;
    fresh->share->arriving++;
    defer(change, LANE_STORE, store_submission, submission_stored);
}

static struct change *new_usage_change(struct ledger *ledger, const struct entry *entry,
                                       const struct job_record *record) {
    struct change *change = new_change(ledger, record);
    if (change)
        change->usage = (struct usage){change->record.owner,
                                       llround(1000 * entry->share->used_seconds), clock_date()};
    return change;
}

static void store_usage(void *context) {
    struct change *change = context;
    if (!store_set_usage(change->ledger->store, &change->usage, NULL, &change->error))
        log_warning("cannot store the device time of %s: %s", change->usage.owner,
                    change->error.message);
}

void ledger_store_usage(struct ledger *ledger, const struct entry *entry) {
    struct change *change = new_usage_change(ledger, entry, &entry->record);
    if (change)
        defer(change, LANE_STORE, store_usage, finish);
}

static void store_record(void *context) {
    struct change *change = context;
    const struct ledger *ledger = change->ledger;
    const struct state_folder *folder = &ledger->resources->folder;
    struct job_record *record = &change->record;
    if (record->ended)
        record->disk_bytes = state_folder_job_bytes(folder, record->id);
    change->ok =
        (record->state != JOB_SUCCEEDED || state_folder_sync_jobs(folder, &change->error)) &&
        store_set_usage(ledger->store, &change->usage, record, &change->error);
}

// A store that cannot be written must not keep a job running. Until its end is stored, a restart
// would run it again.
static void show_released(struct ledger *ledger, struct entry *entry,
                          const struct job_record *record, bool stored) {
    entry->claimed = false;
    entry->unsaved = !stored && record->ended;
    if (entry->unsaved && ledger->retry_at == 0)
        ledger->retry_at = clock_seconds() + RETRY_SECONDS;
    ledger_show(ledger, entry, record);
}

static void record_stored(void *context) {
    struct change *change = context;
    struct entry *entry = ledger_find(change->ledger, change->record.id);
    if (entry) {
        if (!change->ok && !entry->unsaved)
            log_error("job %" PRId64 ": %s", change->record.id, change->error.message);
        show_released(change->ledger, entry, &change->record, change->ok);
        if (entry->cancel_wanted)
            ledger_cancel(change->ledger, entry);
    }
    finish(change);
}

void ledger_release(struct ledger *ledger, struct entry *entry, const struct job_record *record) {
    ledger->turns.arranged = false;
    struct change *change = new_usage_change(ledger, entry, record);
    if (change)
        defer(change, LANE_STORE, store_record, record_stored);
    else
        show_released(ledger, entry, record, false);
}

void ledger_cancel(struct ledger *ledger, struct entry *entry) {
    entry->cancel_wanted = true;
    if (entry->claimed || entry->record.ended)
        return;
    entry->claimed = true;
    struct job_record record = {0};
    job_record_copy(&record, &entry->record);
    ledger_mark_ended(&record, JOB_CANCELLED, NULL);
    ledger_release(ledger, entry, &record);
    job_record_clear(&record);
}

static void follow_time_and_settings(struct ledger *ledger) {
    const struct settings *settings = ledger->resources->settings;
    const double now = clock_seconds();
    const double kept = turns_fade(1, now - ledger->faded_at, settings->usage_half_life_seconds);
    for (struct share *share = ledger->turns.shares; share; share = share->next)
        share->used_seconds *= kept;
    ledger->faded_at = now;
    ledger->disk_quota = settings->quota_disk_megabytes * MEGABYTE;
}

void ledger_tick(struct ledger *ledger) {
    follow_time_and_settings(ledger);
    if (ledger->retry_at == 0 || clock_seconds() < ledger->retry_at)
        return;
    ledger->retry_at = 0;
    for (int64_t i = 0; i < ledger->known.count; i++) {
        struct entry *entry = ledger->known.items[i].entry;
        if (entry->unsaved)
            ledger_release(ledger, entry, &entry->record);
    }
}

static void delete_row(void *context) {
    struct change *change = context;
    change->ok = store_delete(change->ledger->store, change->record.id, &change->error);
}

static void delete_files(void *context) {
    const struct change *change = context;
    state_folder_remove_job(&change->ledger->resources->folder, change->record.id);
}

static void row_deleted(void *context) {
    struct change *change = context;
    struct ledger *ledger = change->ledger;
    struct entry *entry = ledger_find(ledger, change->record.id);
    if (!change->ok) {
        if (entry)
            entry->claimed = false;
        if (entry && entry->cancel_wanted)
            ledger_cancel(ledger, entry);
        finish(change);
        return;
    }
    ledger->counts[change->record.state]--;
    if (entry)
        forget(ledger, entry);
    log_info("job %" PRId64 " deleted", change->record.id);
    api_job_deleted(ledger->api, change->record.id);
    defer(change, LANE_FILES, delete_files, finish);
}

void ledger_delete(struct ledger *ledger, const struct job_record *record, struct reply reply) {
    struct entry *entry = ledger_find(ledger, record->id);
    if (entry && entry->claimed && !entry->record.ended) {
        struct error error;
        error_format(&error, "job_running", "",
                     "job %" PRId64 " is running; cancel it first, or wait for its end",
                     record->id);
        reply.send(reply.context, &error);
        return;
    }
    struct change *change = new_change(ledger, entry ? &entry->record : record);
    if (!change) {
        reply_no_memory(reply);
        return;
    }
    if (entry)
        entry->claimed = true;
    change->reply = reply;
    defer(change, LANE_STORE, delete_row, row_deleted);
}

// Starting and stopping

static bool recover(struct ledger *ledger, struct job_record *record, struct error *error) {
    if (record->attempts < LIMIT_JOB_ATTEMPTS) {
        log_info("job %" PRId64 " was interrupted, and is queued again", record->id);
        ledger_mark_queued(record);
    } else {
        struct error cause;
        error_format(&cause, "interrupted", "",
                     "the daemon or its host went down %d times while this job ran, so it may be "
                     "the cause; to try once more, submit it again",
                     LIMIT_JOB_ATTEMPTS);
        ledger_mark_ended(record, JOB_FAILED, &cause);
    }
    return store_update(ledger->store, record, error);
}

static bool load_queued(struct ledger *ledger, struct job_record *record, struct error *error) {
    struct entry *entry = new_entry(ledger, record->owner);
    if (entry)
        remember(ledger, entry, record);
    return entry || error_no_memory(error);
}

static bool load_usage(void *context, const struct usage *usage, struct error *error) {
    struct ledger *ledger = context;
    struct share *share = turns_share(&ledger->turns, usage->owner);
    if (share)
        share->used_seconds = turns_fade(1e-3 * (double)usage->milliseconds,
                                         1e-3 * (double)(clock_date() - usage->date),
                                         ledger->resources->settings->usage_half_life_seconds);
    return share || error_no_memory(error);
}

static bool visit_all(struct ledger *ledger, enum job_state state,
                      bool (*visit)(struct ledger *, struct job_record *, struct error *),
                      struct error *error) {
    struct job_filter filter = {job_state_name(state), NULL, INT64_MAX, LIMIT_LIST_JOBS};
    bool ok = true;
    for (bool more = true; ok && more;) {
        struct job_list page = {0};
        ok = store_list(ledger->store, &filter, &page, error);
        for (int64_t i = 0; ok && i < page.count; i++) {
            filter.before = page.records[i].id;
            ok = visit(ledger, &page.records[i], error);
        }
        more = page.count == filter.limit;
        job_list_clear(&page);
    }
    return ok;
}

struct ledger *ledger_open(struct store *store, const struct resources *resources,
                           struct helpers *helpers, struct api *api, struct error *error) {
    struct ledger *ledger = malloc(sizeof *ledger);
    if (!ledger) {
        (void)error_no_memory(error);
        return NULL;
    }
    *ledger =
        (struct ledger){.store = store, .resources = resources, .helpers = helpers, .api = api};
    follow_time_and_settings(ledger);
    if (store_visit_usage(store, load_usage, ledger, error) &&
        visit_all(ledger, JOB_RUNNING, recover, error) &&
        visit_all(ledger, JOB_QUEUED, load_queued, error) &&
        store_count(store, ledger->counts, error))
        return ledger;
    ledger_close(ledger);
    return NULL;
}

void ledger_close(struct ledger *ledger) {
    if (!ledger)
        return;
    for (int64_t i = 0; i < ledger->known.count; i++)
        free_entry(ledger->known.items[i].entry);
    entry_set_free(&ledger->known);
    turns_free(&ledger->turns);
    free(ledger);
}
