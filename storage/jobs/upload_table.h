// What the job store knows of uploads: who sent each, and which jobs use it. The bytes lie outside
// the database. `id` is the text of an upload's id. Calls fail as those of store.h do.
#ifndef FDTD_STORAGE_JOBS_UPLOAD_TABLE_H
#define FDTD_STORAGE_JOBS_UPLOAD_TABLE_H

#include "storage/jobs/store.h"

// Any number of owners may each add the same upload, any number of times. `date` is in milliseconds
// since 1970.
bool store_add_upload(struct store *store, const char *id, int64_t bytes, const char *owner,
                      int64_t date, struct error *error);

bool store_has_upload(struct store *store, const char *id, bool *found, struct error *error);

// Sets *job to a job that uses the upload, or to 0.
bool store_find_use(struct store *store, const char *id, int64_t *job, struct error *error);

// Takes back what `owner` and `other_owner` added, or with a NULL `owner` what anyone did, and says
// whether there was any such. The upload goes with its last owner, which fails while it is in use.
bool store_withdraw_upload(struct store *store, const char *id, const char *owner,
                           const char *other_owner, bool *withdrawn, struct error *error);

#endif
