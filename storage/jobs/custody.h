// Taking a state folder into one's sole care, and opening its job store together with its witness.
#ifndef FDTD_STORAGE_JOBS_CUSTODY_H
#define FDTD_STORAGE_JOBS_CUSTODY_H

#include "storage/jobs/examination.h"
#include "storage/jobs/store.h"

struct custody {
    int lock; // or -1
    struct examination found;
};

// Keeps daemons out and examines the folder, whose path must be absolute. It changes nothing there.
// Fails with "state_in_use" if another has it. Call custody_release whatever the outcome.
bool custody_examine(struct custody *custody, const char *folder, struct error *error);

// Call it before any change: it makes the lock, if the folder had none.
bool custody_lock(struct custody *custody, const char *folder, struct error *error);
void custody_release(struct custody *custody);

// Whether the folder shows that it is a restored copy, and nothing tells what came after it.
bool custody_is_restored(const struct examination *found, const char *folder);

// In a restored copy this skips ids and withdraws tokens; see restore.h.
struct store *custody_open_store(const struct custody *custody, const char *folder,
                                 struct error *error);

#endif
