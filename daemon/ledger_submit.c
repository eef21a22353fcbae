// New jobs, and the quotas that they must fit.
#include "daemon/ledger_parts.h"

#include "common/checked.h"
#include "common/clock.h"
#include "common/limit_table.h"
#include "common/log.h"

#include <inttypes.h>
#include <stdlib.h>

bool ledger_check_disk_quota(const struct ledger *ledger, const char *owner, const char *upload,
                             int64_t bytes, struct error *error) {
    const int64_t quota = ledger->disk_quota;
    int64_t held;
    return quota == 0 ||
           (store_owner_bytes(ledger->store, owner, upload, &held, error) &&
            admission_check_quota(upload ? "the upload" : "the job", bytes, held, quota, error));
}

static bool check_queue(const struct ledger *ledger, const struct share *share,
                        struct error *error) {
    const int quota = ledger->resources->settings->quota_queued_jobs;
    if (quota > 0 && share->queued + share->paused + share->arriving >= quota)
        return error_set(error, "queue_quota",
                         "each owner may have %d jobs queued or paused, and %s has; submit again "
                         "when some have run, or cancel some",
                         quota, share->owner);
    return ledger->counts[JOB_QUEUED] + ledger->counts[JOB_PAUSED] + ledger->arriving <
               LIMIT_QUEUED_JOBS ||
           error_set(error, "queue_full",
                     "%d jobs are queued or paused already; submit again when some have run",
                     LIMIT_QUEUED_JOBS);
}

static void store_submission(void *context) {
    struct change *change = context;
    const struct ledger *ledger = change->ledger;
    struct job_record *record = &change->record;
    struct error *error = &change->error;
    change->ok =
        store_find_repeat(ledger->store, change->submitted->owner, change->input, record, error);
    change->repeated = record->id != 0;
    if (!change->ok || change->repeated)
        return;
    const int64_t output = admission_disk_bytes(record);
    record->disk_bytes = size_add(output, (int64_t)change->input->length);
    change->ok = change->has_room &&
                 ledger_check_disk_quota(ledger, record->owner, NULL, record->disk_bytes, error) &&
                 admission_check_disk(ledger->resources, "the job's output", output, 0, error) &&
                 store_add(ledger->store, record, change->input, error);
}

static void submission_stored(void *context) {
    struct change *change = context;
    struct ledger *ledger = change->ledger;
    change->fresh->share->arriving--;
    ledger->arriving--;
    if (change->ok && !change->repeated) {
        ledger_remember(ledger, change->fresh, &change->record);
        ledger->counts[JOB_QUEUED]++;
        log_info("job %" PRId64 " queued by %s", change->record.id, change->record.owner);
    } else {
        entry_free(change->fresh);
    }
    job_record_copy(change->submitted, &change->record);
    change_finish(change);
}

void ledger_submit(struct ledger *ledger, struct job_record *record, const struct job_input *input,
                   struct reply reply) {
    struct entry *fresh = entry_create(ledger, record->owner);
    struct change *change = fresh ? change_create(ledger, record) : NULL;
    if (!change) {
        free(fresh);
        reply_no_memory(reply);
        return;
    }
    change->record.state = JOB_QUEUED;
    change->record.submitted = clock_date();
    change->reply = reply;
    change->submitted = record;
    change->input = input;
    change->fresh = fresh;
    change->has_room = check_queue(ledger, fresh->share, &change->error);
    ledger->arriving++;
    fresh->share->arriving++;
    change_defer(change, LANE_STORE, store_submission, submission_stored);
}
