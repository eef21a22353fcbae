// An SQL statement that remembers its first failure, so that a run of calls needs only one check.
// Private to this folder.
#ifndef FDTD_STORAGE_JOBS_STATEMENT_H
#define FDTD_STORAGE_JOBS_STATEMENT_H

#include "common/error.h"
#include "storage/jobs/headroom.h"
#include "storage/jobs/witness.h"

#include <jansson.h>
#include <sqlite3.h>
#include <stdint.h>

struct store {
    sqlite3 *db;
    struct headroom headroom;
    struct witness_file *witness; // or NULL
    int open_changes;
};

struct statement {
    sqlite3 *db;
    sqlite3_stmt *handle;
    struct error *error;
    bool ok;
};

struct statement statement_begin(struct store *store, const char *sql, struct error *error);

// Text and bytes must outlive the statement. A NULL pointer binds NULL.
void statement_bind_number(struct statement *query, int parameter, int64_t value);
void statement_bind_text(struct statement *query, int parameter, const char *text);
void statement_bind_bytes(struct statement *query, int parameter, const char *bytes, size_t size);
void statement_bind_json(struct statement *query, int parameter, const json_t *json);

bool statement_next_row(struct statement *query);

// "" for NULL.
const char *statement_text(struct statement *query, int column);

// Both release the statement, and say whether all went well. The second runs it first.
bool statement_end(struct statement *query);
bool statement_execute(struct statement *query);

// Like statement_execute, and gives the first row's first column, or 0 if there is no row.
bool statement_read_number(struct statement *query, int64_t *number);

#endif
