// The job store's proof of which files are the daemon's own to remove. The commit that deletes a
// job or an upload also notes its place, as "jobs/ID" or "files/DIGITS", and the one that adds an
// upload takes the note back. Calls fail as those of store.h do.
#ifndef FDTD_STORAGE_JOBS_LEFTOVER_TABLE_H
#define FDTD_STORAGE_JOBS_LEFTOVER_TABLE_H

#include "storage/jobs/store.h"

// For mkstemp. No row notes a draft, so its name must be one that nobody else would choose.
#define UPLOAD_DRAFT_TEMPLATE "draft-fdtdd_XXXXXX"

// For an upload whose file is about to get its name, in case that its row never follows.
bool store_expect_upload(struct store *store, const char *digits, struct error *error);

bool store_has_leftover(struct store *store, const char *place, bool *found, struct error *error);

// Once they are all gone for good.
bool store_forget_leftovers(struct store *store, struct error *error);

#endif
