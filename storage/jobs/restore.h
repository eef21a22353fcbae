// Making a store that is older than what users have seen safe to go on with: it must give out no
// id again, and honour no token that was revoked. Both calls log what they do. Private to this
// folder.
#ifndef FDTD_STORAGE_JOBS_RESTORE_H
#define FDTD_STORAGE_JOBS_RESTORE_H

#include "storage/jobs/store.h"
#include "storage/jobs/witness.h"

// Where a witness tells what has happened since.
bool restore_by_witness(struct store *store, const struct history *later, struct error *error);

// Where nothing does: skips as many ids as could have been given out since, and suspends all
// tokens.
bool restore_blindly(struct store *store, struct error *error);

// No id up to these is given out any more.
bool restore_raise_ids(struct store *store, int64_t last_job, int64_t last_token,
                       struct error *error);

#endif
