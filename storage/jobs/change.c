#include "storage/jobs/change.h"

#include "common/log.h"
#include "storage/jobs/schema.h"

bool history_last_id(struct store *store, const char *table, int64_t *id, struct error *error) {
    struct statement query =
        statement_begin(store, "SELECT seq FROM sqlite_sequence WHERE name = ?1", error);
    statement_bind_text(&query, 1, table);
    return statement_read_number(&query, id);
}

static bool read_tokens(struct store *store, struct history *history, struct error *error) {
    struct statement query = statement_begin(
        store, "SELECT checksum(hash) FROM tokens WHERE NOT suspended ORDER BY id", error);
    for (; statement_next_row(&query); history->token_count++)
        if (history->token_count < WITNESS_TOKENS)
            history->tokens[history->token_count] = sqlite3_column_int64(query.handle, 0);
    return statement_end(&query);
}

bool history_read(struct store *store, struct history *history, struct error *error) {
    *history = (struct history){0};
    struct statement query = statement_begin(store, "SELECT identity, changes FROM history", error);
    if (statement_next_row(&query)) {
        history->identity = sqlite3_column_int64(query.handle, 0);
        history->changes = sqlite3_column_int64(query.handle, 1);
    }
    return statement_end(&query) && history_last_id(store, "jobs", &history->last_job, error) &&
           history_last_id(store, "tokens", &history->last_token, error) &&
           read_tokens(store, history, error);
}

bool change_begin(struct store *store, struct error *error) {
    if (store->open_changes == 0 && !database_run(store->db, "BEGIN IMMEDIATE", error))
        return false;
    store->open_changes++;
    return true;
}

// The change cannot be taken back, so a failure is only logged. The next change mends it.
static void tell_witness(struct store *store) {
    struct history history;
    struct error error;
    if (!history_read(store, &history, &error) || !witness_write(store->witness, &history, &error))
        log_warning("the job store's latest change has no witness: %s", error.message);
}

bool change_end(struct store *store, bool ok, struct error *error) {
    if (--store->open_changes > 0)
        return ok;
    if (!database_finish(
            store->db,
            ok && database_run(store->db, "UPDATE history SET changes = changes + 1", error),
            error))
        return false;
    if (store->witness)
        tell_witness(store);
    return true;
}

int64_t change_execute(struct store *store, struct statement *query) {
    if (!query->ok || !change_begin(store, query->error)) {
        (void)statement_end(query);
        return -1;
    }
    const bool ok = statement_execute(query);
    const int64_t rows = sqlite3_changes(store->db);
    return change_end(store, ok, query->error) ? rows : -1;
}
