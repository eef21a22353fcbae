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

// Two owners, or everyone if the first is NULL.
struct uploaders {
    const char *owner, *other_owner;
};

bool store_has_upload_from(struct store *store, const char *id, struct uploaders uploaders,
                           bool *found, struct error *error);

// Sets *job to a job that needs what these uploaders added, or to 0. One whose owner has added the
// upload too does not.
bool store_find_use(struct store *store, const char *id, struct uploaders uploaders, int64_t *job,
                    struct error *error);

// Takes back what they added. The upload goes with its last owner, which fails while it is in use.
bool store_withdraw_upload(struct store *store, const char *id, struct uploaders uploaders,
                           struct error *error);

#endif
