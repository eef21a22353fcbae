#include "storage/jobs/store.h"

#include "storage/jobs/schema.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct store {
    sqlite3 *db;
};

// A record's columns, in the order of enum column and then of enum job_part. Column n is also
// parameter n + 1.
#define COLUMNS                                                                                    \
    "id, owner, state, submitted, started, ended, attempts, backend, "                             \
    "name, plan, warnings, progress, stats, stop_reason, error"
#define CHANGING_VALUES "?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15"

enum column {
    ID,
    OWNER,
    STATE,
    SUBMITTED,
    STARTED,
    ENDED,
    ATTEMPTS,
    BACKEND,
    FIRST_PART,
    AFTER_RECORD = FIRST_PART + JOB_PARTS
};

// A statement that remembers its first failure, so that a run of calls needs only one check.
struct query {
    sqlite3 *db;
    sqlite3_stmt *statement;
    struct error *error;
    bool ok;
};

static void check(struct query *query, int status) {
    if (query->ok && status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        database_error(query->db, query->error);
        query->ok = false;
    }
}

static struct query begin(struct store *store, const char *sql, struct error *error) {
    struct query query = {.db = store->db, .error = error, .ok = true};
    check(&query, sqlite3_prepare_v2(store->db, sql, -1, &query.statement, NULL));
    return query;
}

static void bind_number(struct query *query, int parameter, int64_t value) {
    check(query, sqlite3_bind_int64(query->statement, parameter, value));
}

static void bind_text(struct query *query, int parameter, const char *text) {
    check(query, sqlite3_bind_text(query->statement, parameter, text, -1, SQLITE_STATIC));
}

static void bind_input(struct query *query, int parameter, const struct job_input *input) {
    check(query, sqlite3_bind_blob64(query->statement, parameter, input->bytes ? input->bytes : "",
                                     input->length, SQLITE_STATIC));
}

static bool next_row(struct query *query) {
    if (!query->ok)
        return false;
    const int status = sqlite3_step(query->statement);
    check(query, status);
    return status == SQLITE_ROW;
}

static bool end(struct query *query) {
    sqlite3_finalize(query->statement);
    return query->ok;
}

static bool execute(struct query *query) {
    (void)next_row(query);
    return end(query);
}

static bool no_such_job(int64_t id, struct error *error) {
    return error_set(error, "not_found", "there is no job %" PRId64 "; GET /v1/jobs lists them",
                     id);
}

// All but the id and the owner, which never change.
static void bind_record(struct query *query, const struct job_record *record) {
    bind_text(query, STATE + 1, job_state_name(record->state));
    bind_number(query, SUBMITTED + 1, record->submitted);
    bind_number(query, STARTED + 1, record->started);
    bind_number(query, ENDED + 1, record->ended);
    bind_number(query, ATTEMPTS + 1, record->attempts);
    bind_text(query, BACKEND + 1, record->backend);
    for (int part = 0; part < JOB_PARTS && query->ok; part++) {
        if (!record->parts[part])
            continue;
        char *text = json_dumps(record->parts[part], JSON_COMPACT | JSON_ENCODE_ANY);
        if (text)
            check(query,
                  sqlite3_bind_text(query->statement, FIRST_PART + part + 1, text, -1, free));
        else
            query->ok = error_no_memory(query->error);
    }
}

static const char *column_text(struct query *query, int column) {
    const unsigned char *text = sqlite3_column_text(query->statement, column);
    return text ? (const char *)text : "";
}

static void read_record(struct query *query, struct job_record *record) {
    job_record_clear(record);
    record->id = sqlite3_column_int64(query->statement, ID);
    record->submitted = sqlite3_column_int64(query->statement, SUBMITTED);
    record->started = sqlite3_column_int64(query->statement, STARTED);
    record->ended = sqlite3_column_int64(query->statement, ENDED);
    record->attempts = sqlite3_column_int64(query->statement, ATTEMPTS);
    (void)snprintf(record->owner, sizeof record->owner, "%s", column_text(query, OWNER));
    (void)snprintf(record->backend, sizeof record->backend, "%s", column_text(query, BACKEND));
    bool sound = job_state_from_name(column_text(query, STATE), &record->state);
    for (int part = 0; part < JOB_PARTS && sound; part++) {
        if (sqlite3_column_type(query->statement, FIRST_PART + part) == SQLITE_NULL)
            continue;
        record->parts[part] =
            json_loads(column_text(query, FIRST_PART + part), JSON_DECODE_ANY, NULL);
        sound = record->parts[part] != NULL;
    }
    if (!sound)
        query->ok = error_set(query->error, "store_failed",
                              "the job store's row for job %" PRId64 " cannot be read", record->id);
}

struct store *store_open(const char *path, struct error *error) {
    struct store *store = malloc(sizeof *store);
    if (!store) {
        (void)error_no_memory(error);
        return NULL;
    }
    store->db = schema_open(path, error);
    if (store->db)
        return store;
    free(store);
    return NULL;
}

void store_close(struct store *store) {
    if (store)
        sqlite3_close(store->db);
    free(store);
}

bool store_find_repeat(struct store *store, const char *owner, const struct job_input *input,
                       struct job_record *record, struct error *error) {
    if (!input->idempotency_key)
        return true;
    struct query query = begin(store,
                               "SELECT " COLUMNS ", bytes = ?3 FROM jobs JOIN inputs ON job = id "
                               "WHERE owner = ?1 AND idempotency_key = ?2",
                               error);
    bind_text(&query, 1, owner);
    bind_text(&query, 2, input->idempotency_key);
    bind_input(&query, 3, input);
    if (!next_row(&query))
        return end(&query);
    if (sqlite3_column_int(query.statement, AFTER_RECORD))
        read_record(&query, record);
    else
        query.ok = error_set(error, "idempotency_conflict",
                             "this Idempotency-Key belongs to job %lld, whose body differs; "
                             "use a new key for a new job",
                             sqlite3_column_int64(query.statement, ID));
    return end(&query);
}

static bool insert_record(struct store *store, const struct job_record *record, const char *key,
                          struct error *error) {
    struct query query = begin(store,
                               "INSERT INTO jobs (" COLUMNS ", idempotency_key) "
                               "VALUES (NULL, ?2, " CHANGING_VALUES ", ?16)",
                               error);
    bind_text(&query, OWNER + 1, record->owner);
    bind_record(&query, record);
    bind_text(&query, AFTER_RECORD + 1, key);
    return execute(&query);
}

static bool insert_input(struct store *store, const struct job_input *input, struct error *error) {
    struct query query = begin(store, "INSERT INTO inputs VALUES (last_insert_rowid(), ?1)", error);
    bind_input(&query, 1, input);
    return execute(&query);
}

bool store_add(struct store *store, struct job_record *record, const struct job_input *input,
               struct error *error) {
    if (!database_run(store->db, "BEGIN IMMEDIATE", error))
        return false;
    const bool inserted = insert_record(store, record, input->idempotency_key, error) &&
                          insert_input(store, input, error);
    if (!database_finish(store->db, inserted, error))
        return false;
    record->id = sqlite3_last_insert_rowid(store->db);
    return true;
}

bool store_get(struct store *store, int64_t id, struct job_record *record, struct error *error) {
    struct query query = begin(store, "SELECT " COLUMNS " FROM jobs WHERE id = ?1", error);
    bind_number(&query, 1, id);
    if (next_row(&query))
        read_record(&query, record);
    else if (query.ok)
        query.ok = no_such_job(id, error);
    return end(&query);
}

bool store_update(struct store *store, const struct job_record *record, struct error *error) {
    struct query query = begin(store,
                               "UPDATE jobs SET (state, submitted, started, ended, attempts, "
                               "backend, name, plan, warnings, progress, stats, stop_reason, error)"
                               " = (" CHANGING_VALUES ") WHERE id = ?1",
                               error);
    bind_number(&query, ID + 1, record->id);
    bind_record(&query, record);
    return execute(&query) && (sqlite3_changes(store->db) > 0 || no_such_job(record->id, error));
}

bool store_delete(struct store *store, int64_t id, struct error *error) {
    struct query query = begin(store, "DELETE FROM jobs WHERE id = ?1", error);
    bind_number(&query, 1, id);
    return execute(&query) && (sqlite3_changes(store->db) > 0 || no_such_job(id, error));
}

char *store_input(struct store *store, int64_t id, size_t *length, struct error *error) {
    struct query query = begin(store, "SELECT bytes FROM inputs WHERE job = ?1", error);
    bind_number(&query, 1, id);
    char *copy = NULL;
    if (next_row(&query)) {
        const void *bytes = sqlite3_column_blob(query.statement, 0);
        *length = (size_t)sqlite3_column_bytes(query.statement, 0);
        copy = malloc(*length + 1);
        if (!copy)
            (void)error_no_memory(error);
        else if (*length > 0)
            memcpy(copy, bytes, *length);
    } else if (query.ok) {
        (void)no_such_job(id, error);
    }
    (void)end(&query);
    return copy;
}

bool store_has(struct store *store, int64_t id, bool *found, struct error *error) {
    struct query query = begin(store, "SELECT 1 FROM jobs WHERE id = ?1", error);
    bind_number(&query, 1, id);
    *found = next_row(&query);
    return end(&query);
}

bool store_last_id(struct store *store, int64_t *id, struct error *error) {
    struct query query = begin(store, "SELECT seq FROM sqlite_sequence WHERE name = 'jobs'", error);
    *id = next_row(&query) ? sqlite3_column_int64(query.statement, 0) : 0;
    return end(&query);
}

bool store_count(struct store *store, int64_t counts[JOB_STATES], struct error *error) {
    memset(counts, 0, JOB_STATES * sizeof *counts);
    struct query query = begin(store, "SELECT state, count(*) FROM jobs GROUP BY state", error);
    enum job_state state;
    while (next_row(&query))
        if (job_state_from_name(column_text(&query, 0), &state))
            counts[state] = sqlite3_column_int64(query.statement, 1);
    return end(&query);
}

bool store_list(struct store *store, const struct job_filter *filter, struct job_list *list,
                struct error *error) {
    list->records = calloc((size_t)filter->limit + 1, sizeof *list->records);
    if (!list->records)
        return error_no_memory(error);
    // Each combination of filters is a statement of its own, and so finds its own index.
    char sql[320];
    (void)snprintf(sql, sizeof sql,
                   "SELECT " COLUMNS " FROM jobs WHERE id < ?3 %s %s ORDER BY id DESC LIMIT ?4",
                   filter->state ? "AND state = ?1" : "", filter->owner ? "AND owner = ?2" : "");
    struct query query = begin(store, sql, error);
    bind_text(&query, 1, filter->state);
    bind_text(&query, 2, filter->owner);
    bind_number(&query, 3, filter->before);
    bind_number(&query, 4, filter->limit);
    while (next_row(&query))
        read_record(&query, &list->records[list->count++]);
    return end(&query);
}

void job_list_clear(struct job_list *list) {
    for (int64_t i = 0; i < list->count; i++)
        job_record_clear(&list->records[i]);
    free(list->records);
    *list = (struct job_list){0};
}
