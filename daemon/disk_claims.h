// The disk space that running jobs have been promised and have not filled yet, so that two of them,
// or a job and an upload, never count on the same bytes.
#ifndef FDTD_DAEMON_DISK_CLAIMS_H
#define FDTD_DAEMON_DISK_CLAIMS_H

#include "daemon/admission.h"

#include <pthread.h>
#include <stdatomic.h>

struct disk_claims {
    const struct resources *resources;
    pthread_mutex_t lock; // makes looking and claiming one step
    struct disk_claim {
        _Atomic int64_t job; // 0 while there is none
        int64_t bytes;
    } slots[64];
};

// Both look at the disk, so they are for helper threads, and fail with "disk_full". What a job has
// written in an earlier attempt counts towards its claim.
bool disk_claims_add(struct disk_claims *claims, int slot, const struct job_record *record,
                     struct error *error);
bool disk_claims_check_upload(struct disk_claims *claims, int64_t bytes, struct error *error);

// Never waits.
void disk_claims_drop(struct disk_claims *claims, int slot);

#endif
