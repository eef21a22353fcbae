#include "storage/jobs/store.h"

#include "storage/jobs/change.h"
#include "storage/jobs/row_checksums.h"
#include "storage/jobs/schema.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// JOB_COLUMNS are in the order of enum column, with those of enum job_part from FIRST_PART on.
// Column n is also parameter n + 1.
#define SELECT_RECORD "SELECT " JOB_COLUMNS ", " JOB_IS_SOUND
#define CHANGING_VALUES                                                                            \
    "?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21"

enum column {
    ID,
    OWNER,
    STATE,
    SUBMITTED,
    STARTED,
    ENDED,
    ATTEMPTS,
    BACKEND,
    PRIORITY,
    DISK_BYTES,
    CRASHES,
    SAVED_STEPS,
    KEPT_BYTES,
    FIRST_PART,
    PAUSE_WANTED = FIRST_PART + JOB_PARTS,
    AFTER_RECORD
};

static void bind_input(struct statement *query, int parameter, const struct job_input *input) {
    statement_bind_bytes(query, parameter, input->bytes ? input->bytes : "", input->length);
}

static bool no_such_job(int64_t id, struct error *error) {
    return error_set(error, "not_found", "there is no job %" PRId64 "; GET /v1/jobs lists them",
                     id);
}

// All but the id and the owner, which never change, and pause_wanted.
static void bind_record(struct statement *query, const struct job_record *record) {
    statement_bind_text(query, STATE + 1, job_state_name(record->state));
    statement_bind_number(query, SUBMITTED + 1, record->submitted);
    statement_bind_number(query, STARTED + 1, record->started);
    statement_bind_number(query, ENDED + 1, record->ended);
    statement_bind_number(query, ATTEMPTS + 1, record->attempts);
    statement_bind_text(query, BACKEND + 1, record->backend);
    statement_bind_number(query, PRIORITY + 1, record->priority);
    statement_bind_number(query, DISK_BYTES + 1, record->disk_bytes);
    statement_bind_number(query, CRASHES + 1, record->crashes);
    statement_bind_number(query, SAVED_STEPS + 1, record->saved_steps);
    statement_bind_number(query, KEPT_BYTES + 1, record->kept_bytes);
    for (int part = 0; part < JOB_PARTS; part++)
        statement_bind_json(query, FIRST_PART + part + 1, record->parts[part]);
}

static void read_record(struct statement *query, struct job_record *record) {
    job_record_clear(record);
    record->id = sqlite3_column_int64(query->handle, ID);
    record->submitted = sqlite3_column_int64(query->handle, SUBMITTED);
    record->started = sqlite3_column_int64(query->handle, STARTED);
    record->ended = sqlite3_column_int64(query->handle, ENDED);
    record->attempts = sqlite3_column_int64(query->handle, ATTEMPTS);
    record->priority = sqlite3_column_int64(query->handle, PRIORITY);
    record->disk_bytes = sqlite3_column_int64(query->handle, DISK_BYTES);
    record->crashes = sqlite3_column_int64(query->handle, CRASHES);
    record->saved_steps = sqlite3_column_int64(query->handle, SAVED_STEPS);
    record->kept_bytes = sqlite3_column_int64(query->handle, KEPT_BYTES);
    record->pause_wanted = sqlite3_column_int(query->handle, PAUSE_WANTED) != 0;
    (void)snprintf(record->owner, sizeof record->owner, "%s", statement_text(query, OWNER));
    (void)snprintf(record->backend, sizeof record->backend, "%s", statement_text(query, BACKEND));
    bool sound = sqlite3_column_int(query->handle, AFTER_RECORD) &&
                 job_state_from_name(statement_text(query, STATE), &record->state);
    for (int part = 0; part < JOB_PARTS && sound; part++) {
        if (sqlite3_column_type(query->handle, FIRST_PART + part) == SQLITE_NULL)
            continue;
        record->parts[part] =
            json_loads(statement_text(query, FIRST_PART + part), JSON_DECODE_ANY, NULL);
        sound = record->parts[part] != NULL;
    }
    if (!sound)
        query->ok =
            error_set(query->error, "store_failed",
                      "the job store's record of job %" PRId64
                      " is damaged; an admin must stop the daemon and run fdtdd-backup --repair",
                      record->id);
}

struct store *store_open(const char *path, struct error *error) {
    struct store *store = calloc(1, sizeof *store);
    if (!store) {
        (void)error_no_memory(error);
        return NULL;
    }
    store->db = schema_open(path, error);
    if (!store->db) {
        free(store);
        return NULL;
    }
    store->headroom = headroom_open(store->db);
    return store;
}

void store_close(struct store *store) {
    if (!store)
        return;
    headroom_keep(&store->headroom, store->db);
    sqlite3_close(store->db);
    headroom_close(&store->headroom);
    witness_close(store->witness);
    free(store);
}

bool store_find_repeat(struct store *store, const char *owner, const struct job_input *input,
                       struct job_record *record, struct error *error) {
    if (!input->idempotency_key)
        return true;
    struct statement query =
        statement_begin(store,
                        SELECT_RECORD ", bytes = ?3 FROM jobs JOIN inputs ON job = id "
                                      "WHERE owner = ?1 AND idempotency_key = ?2",
                        error);
    statement_bind_text(&query, 1, owner);
    statement_bind_text(&query, 2, input->idempotency_key);
    bind_input(&query, 3, input);
    if (!statement_next_row(&query))
        return statement_end(&query);
    if (sqlite3_column_int(query.handle, AFTER_RECORD + 1))
        read_record(&query, record);
    else
        query.ok = error_set(error, "idempotency_conflict",
                             "this Idempotency-Key belongs to job %lld, whose body differs; "
                             "use a new key for a new job",
                             sqlite3_column_int64(query.handle, ID));
    return statement_end(&query);
}

static bool insert_record(struct store *store, const struct job_record *record, const char *key,
                          struct error *error) {
    struct statement query = statement_begin(store,
                                             "INSERT INTO jobs (" JOB_COLUMNS ", idempotency_key) "
                                             "VALUES (NULL, ?2, " CHANGING_VALUES ", 0, ?23)",
                                             error);
    statement_bind_text(&query, OWNER + 1, record->owner);
    bind_record(&query, record);
    statement_bind_text(&query, AFTER_RECORD + 1, key);
    return statement_execute(&query);
}

static bool insert_input(struct store *store, int64_t id, const struct job_input *input,
                         struct error *error) {
    struct statement query =
        statement_begin(store,
                        "INSERT INTO inputs (job, log_description, bytes, checksum) "
                        "VALUES (?1, ?2, ?3, checksum(?1, ?2, ?3))",
                        error);
    statement_bind_number(&query, 1, id);
    statement_bind_json(&query, 2, input->log_description);
    bind_input(&query, 3, input);
    return statement_execute(&query);
}

// The upload was there when the job was planned, but may have been deleted since.
static bool insert_use(struct store *store, int64_t id, const char *upload, struct error *error) {
    struct statement query =
        statement_begin(store, "INSERT INTO uses SELECT ?1, id FROM uploads WHERE id = ?2", error);
    statement_bind_number(&query, 1, id);
    statement_bind_text(&query, 2, upload);
    return statement_execute(&query) &&
           (sqlite3_changes(store->db) > 0 ||
            error_at(error, "invalid_job", "/objects",
                     "the upload %s was deleted; upload the file again", upload));
}

static bool seal_job(struct store *store, int64_t id, struct error *error) {
    struct statement query =
        statement_begin(store, "UPDATE jobs SET checksum = " JOB_CHECKSUM " WHERE id = ?1", error);
    statement_bind_number(&query, 1, id);
    return statement_execute(&query);
}

// Runs a statement that updates or deletes the job's row, as a change.
static bool change_job(struct store *store, struct statement *query, int64_t id) {
    struct error *error = query->error;
    if (!query->ok || !change_begin(store, error)) {
        (void)statement_end(query);
        return false;
    }
    return change_end(store,
                      statement_execute(query) &&
                          (sqlite3_changes(store->db) > 0 || no_such_job(id, error)) &&
                          seal_job(store, id, error),
                      error);
}

// Within a change.
static bool insert_job(struct store *store, const struct job_record *record,
                       const struct job_input *input, int64_t *id, struct error *error) {
    bool inserted = insert_record(store, record, input->idempotency_key, error);
    *id = sqlite3_last_insert_rowid(store->db);
    inserted = inserted && seal_job(store, *id, error) && insert_input(store, *id, input, error);
    for (size_t i = 0; inserted && i < json_array_size(input->uploads); i++)
        inserted =
            insert_use(store, *id, json_string_value(json_array_get(input->uploads, i)), error);
    return inserted;
}

bool store_add(struct store *store, struct job_record *record, const struct job_input *input,
               struct error *error) {
    headroom_renew(&store->headroom);
    int64_t id;
    if (!change_begin(store, error) ||
        !change_end(store, insert_job(store, record, input, &id, error), error))
        return false;
    record->id = id;
    return true;
}

bool store_add_successor(struct store *store, struct job_record *ended, struct job_record *next,
                         const struct job_input *input,
                         bool (*link)(struct job_record *ended, int64_t id, struct error *error),
                         struct error *error) {
    struct job_record stored = {0};
    bool ok = store_get(store, ended->id, &stored, error);
    if (ok && !stored.ended) {
        next->pause_wanted = stored.pause_wanted;
        next->state = next->pause_wanted ? JOB_PAUSED : JOB_QUEUED;
        job_record_copy(&stored, ended);
        int64_t id = 0;
        ok = change_begin(store, error) &&
             change_end(store,
                        insert_job(store, next, input, &id, error) &&
                            store_set_pause_wanted(store, id, next->pause_wanted, error) &&
                            link(&stored, id, error) && store_update(store, &stored, error),
                        error);
        next->id = ok ? id : 0;
    }
    if (ok)
        job_record_copy(ended, &stored);
    job_record_clear(&stored);
    return ok;
}

bool store_get(struct store *store, int64_t id, struct job_record *record, struct error *error) {
    struct statement query =
        statement_begin(store, SELECT_RECORD " FROM jobs WHERE id = ?1", error);
    statement_bind_number(&query, 1, id);
    if (statement_next_row(&query))
        read_record(&query, record);
    else if (query.ok)
        query.ok = no_such_job(id, error);
    return statement_end(&query);
}

bool store_update(struct store *store, const struct job_record *record, struct error *error) {
    struct statement query =
        statement_begin(store,
                        "UPDATE jobs SET (state, submitted, started, ended, attempts, "
                        "backend, priority, disk_bytes, crashes, saved_steps, kept_bytes, name, "
                        "plan, warnings, progress, stats, stop_reason, error, tuning) = "
                        "(" CHANGING_VALUES ") WHERE id = ?1",
                        error);
    statement_bind_number(&query, ID + 1, record->id);
    bind_record(&query, record);
    return change_job(store, &query, record->id);
}

bool store_set_pause_wanted(struct store *store, int64_t id, bool wanted, struct error *error) {
    struct statement query =
        statement_begin(store, "UPDATE jobs SET pause_wanted = ?2 WHERE id = ?1", error);
    statement_bind_number(&query, 1, id);
    statement_bind_number(&query, 2, wanted);
    return change_job(store, &query, id);
}

bool store_delete(struct store *store, int64_t id, struct error *error) {
    struct statement query = statement_begin(store, "DELETE FROM jobs WHERE id = ?1", error);
    statement_bind_number(&query, 1, id);
    return change_job(store, &query, id);
}

#define SELECT_INPUT(column)                                                                       \
    "SELECT " column ", job IS NOT NULL AND " INPUT_IS_SOUND                                       \
    " FROM jobs LEFT JOIN inputs ON job = id WHERE id = ?1"

static char *read_input(struct store *store, const char *sql, int64_t id, size_t *length,
                        struct error *error) {
    struct statement query = statement_begin(store, sql, error);
    statement_bind_number(&query, 1, id);
    char *copy = NULL;
    const bool found = statement_next_row(&query);
    if (found && !sqlite3_column_int(query.handle, 1)) {
        error_format(error, "store_failed", "",
                     "the stored input of job %" PRId64 " is damaged; submit the job again", id);
    } else if (found) {
        const void *bytes = sqlite3_column_blob(query.handle, 0);
        *length = (size_t)sqlite3_column_bytes(query.handle, 0);
        copy = malloc(*length + 1);
        if (!copy)
            (void)error_no_memory(error);
        else if (*length > 0)
            memcpy(copy, bytes, *length);
    } else if (query.ok) {
        (void)no_such_job(id, error);
    }
    (void)statement_end(&query);
    return copy;
}

char *store_input(struct store *store, int64_t id, size_t *length, struct error *error) {
    return read_input(store, SELECT_INPUT("bytes"), id, length, error);
}

char *store_log_description(struct store *store, int64_t id, size_t *length, struct error *error) {
    return read_input(store, SELECT_INPUT("log_description"), id, length, error);
}

bool store_has(struct store *store, int64_t id, bool *found, struct error *error) {
    struct statement query = statement_begin(store, "SELECT 1 FROM jobs WHERE id = ?1", error);
    statement_bind_number(&query, 1, id);
    *found = statement_next_row(&query);
    return statement_end(&query);
}

bool store_has_begun_on(struct store *store, const char *backend, bool *found,
                        struct error *error) {
    struct statement query = statement_begin(
        store, "SELECT 1 FROM jobs WHERE state IN ('queued', 'running', 'paused') AND backend = ?1",
        error);
    statement_bind_text(&query, 1, backend);
    *found = statement_next_row(&query);
    return statement_end(&query);
}

bool store_last_id(struct store *store, int64_t *id, struct error *error) {
    return history_last_id(store, "jobs", id, error);
}

bool store_count(struct store *store, int64_t counts[JOB_STATES], struct error *error) {
    memset(counts, 0, JOB_STATES * sizeof *counts);
    struct statement query =
        statement_begin(store, "SELECT state, count(*) FROM jobs GROUP BY state", error);
    enum job_state state;
    while (statement_next_row(&query))
        if (job_state_from_name(statement_text(&query, 0), &state))
            counts[state] = sqlite3_column_int64(query.handle, 1);
    return statement_end(&query);
}

bool store_list(struct store *store, const struct job_filter *filter, struct job_list *list,
                struct error *error) {
    list->records = calloc((size_t)filter->limit + 1, sizeof *list->records);
    if (!list->records)
        return error_no_memory(error);
    // Each combination of filters is a statement of its own, and so finds its own index.
    char sql[768];
    (void)snprintf(sql, sizeof sql,
                   SELECT_RECORD " FROM jobs WHERE id < ?3 %s %s ORDER BY id DESC LIMIT ?4",
                   filter->state ? "AND state = ?1" : "", filter->owner ? "AND owner = ?2" : "");
    struct statement query = statement_begin(store, sql, error);
    statement_bind_text(&query, 1, filter->state);
    statement_bind_text(&query, 2, filter->owner);
    statement_bind_number(&query, 3, filter->before);
    statement_bind_number(&query, 4, filter->limit);
    while (statement_next_row(&query))
        read_record(&query, &list->records[list->count++]);
    return statement_end(&query);
}

void job_list_clear(struct job_list *list) {
    for (int64_t i = 0; i < list->count; i++)
        job_record_clear(&list->records[i]);
    free(list->records);
    *list = (struct job_list){0};
}
