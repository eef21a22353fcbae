#include "storage/jobs/upload_table.h"

#include "storage/jobs/change.h"

// In every statement here, the id is parameter 1.
static struct statement begin(struct store *store, const char *sql, const char *id,
                              struct error *error) {
    struct statement query = statement_begin(store, sql, error);
    statement_bind_text(&query, 1, id);
    return query;
}

static bool insert_upload(struct store *store, const char *id, int64_t bytes, struct error *error) {
    struct statement query =
        begin(store, "INSERT INTO uploads VALUES (?1, ?2) ON CONFLICT DO NOTHING", id, error);
    statement_bind_number(&query, 2, bytes);
    return statement_execute(&query);
}

static bool insert_uploader(struct store *store, const char *id, const char *owner, int64_t date,
                            struct error *error) {
    struct statement query = begin(store, "REPLACE INTO uploaders VALUES (?1, ?2, ?3)", id, error);
    statement_bind_text(&query, 2, owner);
    statement_bind_number(&query, 3, date);
    return statement_execute(&query);
}

bool store_add_upload(struct store *store, const char *id, int64_t bytes, const char *owner,
                      int64_t date, struct error *error) {
    return change_begin(store, error) &&
           change_end(store,
                      insert_upload(store, id, bytes, error) &&
                          insert_uploader(store, id, owner, date, error),
                      error);
}

bool store_has_upload(struct store *store, const char *id, bool *found, struct error *error) {
    struct statement query = begin(store, "SELECT 1 FROM uploads WHERE id = ?1", id, error);
    *found = statement_next_row(&query);
    return statement_end(&query);
}

// Whether a row's owner is among those that begin_for binds.
#define AMONG_UPLOADERS "(?2 IS NULL OR owner IN (?2, ?3))"

static struct statement begin_for(struct store *store, const char *sql, const char *id,
                                  struct uploaders uploaders, struct error *error) {
    struct statement query = begin(store, sql, id, error);
    statement_bind_text(&query, 2, uploaders.owner);
    statement_bind_text(&query, 3, uploaders.other_owner);
    return query;
}

bool store_has_upload_from(struct store *store, const char *id, struct uploaders uploaders,
                           bool *found, struct error *error) {
    struct statement query =
        begin_for(store, "SELECT 1 FROM uploaders WHERE upload = ?1 AND " AMONG_UPLOADERS, id,
                  uploaders, error);
    *found = statement_next_row(&query);
    return statement_end(&query);
}

bool store_find_use(struct store *store, const char *id, struct uploaders uploaders, int64_t *job,
                    struct error *error) {
    struct statement query =
        begin_for(store,
                  "SELECT job FROM uses JOIN jobs ON id = job WHERE upload = ?1 AND owner NOT IN "
                  "(SELECT owner FROM uploaders WHERE upload = ?1 AND NOT " AMONG_UPLOADERS ")",
                  id, uploaders, error);
    *job = statement_next_row(&query) ? sqlite3_column_int64(query.handle, 0) : 0;
    return statement_end(&query);
}

static bool delete_if_unowned(struct store *store, const char *id, struct error *error) {
    struct statement query = begin(store,
                                   "DELETE FROM uploads WHERE id = ?1 AND "
                                   "NOT EXISTS (SELECT 1 FROM uploaders WHERE upload = ?1)",
                                   id, error);
    return statement_execute(&query);
}

bool store_withdraw_upload(struct store *store, const char *id, struct uploaders uploaders,
                           struct error *error) {
    if (!change_begin(store, error))
        return false;
    struct statement query =
        begin_for(store, "DELETE FROM uploaders WHERE upload = ?1 AND " AMONG_UPLOADERS, id,
                  uploaders, error);
    return change_end(store, statement_execute(&query) && delete_if_unowned(store, id, error),
                      error);
}
