#include "storage/jobs/statement.h"

#include "storage/jobs/schema.h"

#include <stdlib.h>

static void check(struct statement *query, int status) {
    if (query->ok && status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        database_error(query->db, query->error);
        query->ok = false;
    }
}

struct statement statement_begin(struct store *store, const char *sql, struct error *error) {
    struct statement query = {.db = store->db, .error = error, .ok = true};
    check(&query, sqlite3_prepare_v2(store->db, sql, -1, &query.handle, NULL));
    return query;
}

void statement_bind_number(struct statement *query, int parameter, int64_t value) {
    check(query, sqlite3_bind_int64(query->handle, parameter, value));
}

void statement_bind_text(struct statement *query, int parameter, const char *text) {
    check(query, sqlite3_bind_text(query->handle, parameter, text, -1, SQLITE_STATIC));
}

void statement_bind_bytes(struct statement *query, int parameter, const char *bytes, size_t size) {
    check(query, sqlite3_bind_blob64(query->handle, parameter, bytes, size, SQLITE_STATIC));
}

void statement_bind_json(struct statement *query, int parameter, const json_t *json) {
    if (!json || !query->ok)
        return;
    char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
    if (text)
        check(query, sqlite3_bind_text(query->handle, parameter, text, -1, free));
    else
        query->ok = error_no_memory(query->error);
}

bool statement_next_row(struct statement *query) {
    if (!query->ok)
        return false;
    const int status = sqlite3_step(query->handle);
    check(query, status);
    return status == SQLITE_ROW;
}

const char *statement_text(struct statement *query, int column) {
    const unsigned char *text = sqlite3_column_text(query->handle, column);
    return text ? (const char *)text : "";
}

bool statement_end(struct statement *query) {
    sqlite3_finalize(query->handle);
    return query->ok;
}

bool statement_execute(struct statement *query) {
    (void)statement_next_row(query);
    return statement_end(query);
}

bool statement_read_number(struct statement *query, int64_t *number) {
    *number = statement_next_row(query) ? sqlite3_column_int64(query->handle, 0) : 0;
    return statement_end(query);
}
