#include "storage/jobs/restore.h"

#include "common/checked.h"
#include "common/clock.h"
#include "common/log.h"
#include "storage/jobs/change.h"
#include "storage/jobs/leftover_table.h"
#include "storage/jobs/token_table.h"

#include <inttypes.h>

// An id for every 10 ms is more than a daemon keeps up, and the rest covers a burst. As the gap
// grows with time, a second restore of one backup also passes the ids of the first.
enum { MILLISECONDS_PER_ID = 10, SPARE_IDS = 10000 };

static bool raise_id(struct store *store, const char *table, int64_t id, struct error *error) {
    int64_t last;
    if (!history_last_id(store, table, &last, error))
        return false;
    if (id <= last)
        return true;
    struct statement query =
        statement_begin(store,
                        "REPLACE INTO sqlite_sequence (rowid, name, seq) "
                        "VALUES ((SELECT rowid FROM sqlite_sequence WHERE name = ?1), ?1, ?2)",
                        error);
    statement_bind_text(&query, 1, table);
    statement_bind_number(&query, 2, id);
    return statement_execute(&query);
}

bool restore_raise_ids(struct store *store, int64_t last_job, int64_t last_token,
                       struct error *error) {
    return change_begin(store, error) &&
           change_end(store,
                      raise_id(store, "jobs", last_job, error) &&
                          raise_id(store, "tokens", last_token, error),
                      error);
}

static bool is_listed(const struct history *history, int64_t checksum) {
    for (int64_t i = 0; i < size_min(history->token_count, WITNESS_TOKENS); i++)
        if (history->tokens[i] == checksum)
            return true;
    return false;
}

// Of the tokens in force, those that a whole list lacks were revoked. Without one, they may be.
static bool withdraw_tokens(struct store *store, const struct history *later, struct error *error) {
    const bool is_certain = later && later->token_count <= WITNESS_TOKENS;
    struct statement tokens = statement_begin(
        store, "SELECT id, checksum(hash), owner, name FROM tokens WHERE NOT suspended", error);
    while (statement_next_row(&tokens)) {
        const int64_t id = sqlite3_column_int64(tokens.handle, 0);
        if (later && is_listed(later, sqlite3_column_int64(tokens.handle, 1)))
            continue;
        log_warning("token %" PRId64 " of %s (\"%s\") %s", id, statement_text(&tokens, 2),
                    statement_text(&tokens, 3),
                    is_certain ? "was revoked since, and stays so"
                               : "is suspended, as it may have been revoked since; "
                                 "fdtdd-backup --revive-tokens undoes that");
        tokens.ok = is_certain ? store_delete_token(store, id, NULL, error)
                               : store_suspend_token(store, id, true, error);
    }
    return statement_end(&tokens);
}

// What was a leftover then may have been uploaded again since.
static bool catch_up(struct store *store, int64_t last_job, int64_t last_token,
                     const struct history *later, struct error *error) {
    if (!change_begin(store, error) ||
        !change_end(store,
                    store_forget_leftovers(store, error) &&
                        restore_raise_ids(store, last_job, last_token, error) &&
                        withdraw_tokens(store, later, error),
                    error) ||
        !store_last_id(store, &last_job, error))
        return false;
    log_warning("so that no id is given out again, the next job is number %" PRId64, last_job + 1);
    return true;
}

bool restore_by_witness(struct store *store, const struct history *later, struct error *error) {
    return catch_up(store, later->last_job, later->last_token, later, error);
}

bool restore_blindly(struct store *store, struct error *error) {
    struct history history;
    int64_t date;
    struct statement query = statement_begin(
        store, "SELECT max(0, date, (SELECT coalesce(max(submitted), 0) FROM jobs)) FROM history",
        error);
    if (!statement_read_number(&query, &date) || !history_read(store, &history, error))
        return false;
    const int64_t gap = SPARE_IDS + size_max(clock_date() - date, 0) / MILLISECONDS_PER_ID;
    return catch_up(store, size_add(history.last_job, gap), size_add(history.last_token, gap), NULL,
                    error);
}
