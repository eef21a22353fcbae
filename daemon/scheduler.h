// Decides which job runs next, and where. All calls belong to the event loop's thread.
#ifndef FDTD_DAEMON_SCHEDULER_H
#define FDTD_DAEMON_SCHEDULER_H

#include "daemon/service.h"

struct scheduler *scheduler_create(struct service *service, struct error *error);

// Accepts NULL.
void scheduler_destroy(struct scheduler *scheduler);

// Looks after the workers and gives jobs to free slots. Call it after every wait of the loop.
void scheduler_run(struct scheduler *scheduler);

// Call it on SIGCHLD.
void scheduler_reap(struct scheduler *scheduler);

// Ends the workers, and queues their jobs again for the next start.
void scheduler_stop(struct scheduler *scheduler);
bool scheduler_has_stopped(const struct scheduler *scheduler);

// A queued job's position, from 1, and why it waits.
int64_t scheduler_place(const struct scheduler *scheduler, const struct entry *entry,
                        struct error *reason);

// An array of the ids of the jobs that run on a device. NULL if memory is short.
json_t *scheduler_jobs_on(const struct scheduler *scheduler, const struct device *device);

#endif
