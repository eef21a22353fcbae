// Every change of the job store lies between these two calls, so that it is counted, and its
// witness hears of it before anyone else does. Private to this folder.
#ifndef FDTD_STORAGE_JOBS_CHANGE_H
#define FDTD_STORAGE_JOBS_CHANGE_H

#include "storage/jobs/statement.h"

// Changes may nest; the outermost is the transaction. Call change_end only if this has succeeded.
bool change_begin(struct store *store, struct error *error);

// Commits if `ok`, and rolls back otherwise. True if all went well.
bool change_end(struct store *store, bool ok, struct error *error);

// Runs a statement as a change, and releases it. Gives how many rows it changed, or -1.
int64_t change_execute(struct store *store, struct statement *query);

// The highest id that the table "jobs" or "tokens" has given out, or 0.
bool history_last_id(struct store *store, const char *table, int64_t *id, struct error *error);

bool history_read(struct store *store, struct history *history, struct error *error);

#endif
