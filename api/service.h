// What the API needs from the daemon, which defines these functions. They belong to the event
// loop's thread unless they say otherwise.
#ifndef FDTD_API_SERVICE_H
#define FDTD_API_SERVICE_H

#include "common/buffer.h"
#include "storage/jobs/store.h"

#include <limits.h>

struct admission;
struct device;
struct service;

// Helper threads come in lanes, so that slow work of one kind never holds up another kind.
enum lane {
    LANE_STORE,    // one thread, the store's only user: its tasks run and finish in order
    LANE_PLANS,    // parsing the job documents of requests
    LANE_STARTS,   // readying a job for its worker
    LANE_ENDS,     // syncing and measuring the folder of a job that has left its worker
    LANE_FILES,    // converting results, deleting folders
    LANE_JOINS,    // one thread, so that no two write the same sweep's result file
    LANE_STREAMS,  // short reads of record logs
    LANE_UPLOADS,  // hashing, writing and syncing uploads
    LANE_NAMES,    // looking up users, on which a status or a cancel may wait
    LANE_PREVIEWS, // drawing the documents of requests
    LANE_PICTURES, // of results; few threads, which bounds their memory and their share of the host
    LANES,
};

// `work` runs on a helper thread, and then `done` on the loop's.
struct task {
    void (*work)(void *context);
    void (*done)(void *context);
    void *context;
    const char *owner; // where owners take turns; NULL on LANE_STORE, which keeps the order
    bool is_large;     // in memory, so that only a few such may be in hand at once
    bool unfinished;   // `work` sets it to be called again, after others have had their turn
    struct task_place {
        struct task_owner *owner;
        double came_at;
        bool in_hand;
        struct task *next;
    } place; // the lane's
};

// The task must live until its `done` is called.
void service_defer(struct service *service, enum lane lane, struct task *task);

// For work on LANE_STORE.
struct store *service_store(struct service *service);

// Any thread.
void service_job_folder(const struct service *service, int64_t id, char path[PATH_MAX]);

// Holds each upload under the digits of its id. The next start removes all else from it. Any
// thread.
const char *service_uploads_folder(const struct service *service);

// Fails with "disk_full" unless an upload of this size fits beside the running jobs' output. Any
// thread but the loop's.
bool service_check_room(struct service *service, int64_t bytes, struct error *error);

// The check of a document, in slices, on any thread. It fills in a record's name, plan, tuning and
// warnings, and the input's JSON, which the caller releases. Fails as plan_create does, or with
// "too_large" for a job that can never run here. *admission starts as NULL, and is NULL again once
// the check is over. Until then, call again or give it up.
bool service_admit(const struct service *service, struct admission **admission,
                   struct job_input *input, struct job_record *record, struct error *error);
// Accepts NULL.
void service_give_up_admission(struct admission *admission);

// For work on LANE_STORE. Warns an admitted record that has its owner, if it could not be saved.
bool service_warn_of_room(struct service *service, struct job_record *record,
                          const struct job_input *input, struct error *error);

// Whether the job was submitted before this daemon started, and so perhaps to another version.
bool service_has_inherited(const struct service *service, const struct job_record *record);

// Called once, perhaps at once. `failure` is NULL on success.
struct reply {
    void (*send)(void *context, const struct error *failure);
    void *context;
};

// Queues an admitted record that has its owner, unless the input's key names an earlier job.
// *record then is that job. Record and input must live until the reply.
void service_submit(struct service *service, struct job_record *record,
                    const struct job_input *input, struct reply reply);

void service_delete(struct service *service, const struct job_record *record, struct reply reply);

// The job's end follows as news, through api_job_changed.
void service_cancel(struct service *service, int64_t id);

// Replies once the wish is stored. The job's state follows as news, through api_job_changed.
void service_set_paused(struct service *service, int64_t id, bool paused, struct reply reply);

// A job that is not over, or has only just ended. Any other is in the store alone, and never
// changes again. The pointer holds until the caller returns to the loop.
const struct job_record *service_recent_job(struct service *service, int64_t id);

struct queue_place {
    int64_t position;    // from 1
    double wait_seconds; // until it should start; INFINITY if that cannot be told
    struct error reason;
};

// False for a job that is not queued.
bool service_find_place(struct service *service, int64_t id, struct queue_place *place);

// For work on LANE_STORE. Fails with "disk_quota" unless the owner may keep this upload.
bool service_check_upload_quota(struct service *service, const char *owner, const char *id,
                                int64_t bytes, struct error *error);

// By its id or UUID. NULL if there is none.
const struct device *service_find_device(const struct service *service, const char *name);

// The first is for work on LANE_STORE. The second follows it, and describes the device.
bool service_store_drained(struct service *service, const struct device *device, bool drained,
                           struct error *error);
json_t *service_set_drained(struct service *service, const struct device *device, bool drained);

// The bodies of GET /v1/system and /v1/health. NULL if memory is short.
json_t *service_describe(struct service *service);
json_t *service_health(const struct service *service);

// Appends the body of GET /metrics.
bool service_write_metrics(struct service *service, struct buffer *page, struct error *error);

#endif
