#include "daemon/disk_claims.h"

#include "common/checked.h"

static int64_t unfilled(const struct disk_claims *claims, int64_t job, int64_t bytes) {
    return size_max(bytes - state_folder_job_bytes(&claims->resources->folder, job), 0);
}

static int64_t promised(const struct disk_claims *claims) {
    int64_t bytes = 0;
    for (size_t slot = 0; slot < COUNT_OF(claims->slots); slot++) {
        const int64_t job = claims->slots[slot].job;
        if (job)
            bytes = size_add(bytes, unfilled(claims, job, claims->slots[slot].bytes));
    }
    return bytes;
}

bool disk_claims_add(struct disk_claims *claims, int slot, const struct job_record *record,
                     struct error *error) {
    const int64_t bytes = admission_disk_bytes(record);
    pthread_mutex_lock(&claims->lock);
    const bool fits =
        admission_check_disk(claims->resources, "the job's output",
                             unfilled(claims, record->id, bytes), promised(claims), error);
    if (fits) {
        claims->slots[slot].bytes = bytes;
        claims->slots[slot].job = record->id;
    }
    pthread_mutex_unlock(&claims->lock);
    return fits;
}

bool disk_claims_check_upload(struct disk_claims *claims, int64_t bytes, struct error *error) {
    pthread_mutex_lock(&claims->lock);
    const bool fits =
        admission_check_disk(claims->resources, "the upload", bytes, promised(claims), error);
    pthread_mutex_unlock(&claims->lock);
    return fits;
}

void disk_claims_drop(struct disk_claims *claims, int slot) {
    claims->slots[slot].job = 0;
}
