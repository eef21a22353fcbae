// The jobs that are not over, and those that ended last, in memory: asking about them never waits
// for the disk. Every change of a job passes through here. An end is shown only after it is stored.
// All calls belong to the event loop's thread.
#ifndef FDTD_DAEMON_LEDGER_H
#define FDTD_DAEMON_LEDGER_H

#include "api/api.h"
#include "daemon/admission.h"
#include "daemon/helpers.h"

// Why a job that had its turn is still queued.
struct deferral {
    struct error reason;
    uint64_t slots; // a bit for each slot that could not take it, and may not try before `until`
    double until, delay;
};

struct entry {
    struct job_record record; // as the API shows it
    bool claimed;             // a slot has it, or a change is on its way to the store
    bool cancel_wanted;
    bool unsaved;              // its end could not be stored yet
    struct deferral *deferral; // or NULL
};

struct ledger;

// Loads the jobs that are not over. One that was running is queued again, or fails if it has used
// up its attempts. From here on, only LANE_STORE may use the store.
struct ledger *ledger_open(struct store *store, const struct resources *resources,
                           struct helpers *helpers, struct api *api, struct error *error);
void ledger_close(struct ledger *ledger);

struct entry *ledger_find(const struct ledger *ledger, int64_t id);
int64_t ledger_count(const struct ledger *ledger, enum job_state state);

// The queued jobs, oldest first: the one at an index (NULL past the last), and one's index.
struct entry *ledger_queued(const struct ledger *ledger, int64_t index);
int64_t ledger_queue_index(const struct ledger *ledger, int64_t id);

// As api/service.h describes them.
void ledger_submit(struct ledger *ledger, struct job_record *record, const struct job_input *input,
                   struct reply reply);
void ledger_delete(struct ledger *ledger, const struct job_record *record, struct reply reply);

// Ends a job that is only waiting. A slot that has the job sees `cancel_wanted`.
void ledger_cancel(struct ledger *ledger, struct entry *entry);

// Shows a claimed job's progress, without storing it.
void ledger_show(struct ledger *ledger, struct entry *entry, const struct job_record *record);

// Gives up the claim on a job, whose record is queued or has ended: stores it, and then shows it.
void ledger_release(struct ledger *ledger, struct entry *entry, const struct job_record *record);

// Tries again, now and then, to store the ends that could not be.
void ledger_tick(struct ledger *ledger);

// Makes a record one that has ended now. `error` may be NULL.
void ledger_mark_ended(struct job_record *record, enum job_state state, const struct error *error);

// Makes the record of a run that was cut off a queued one.
void ledger_mark_queued(struct job_record *record);

#endif
