// The worker's side of the protocol for one job. A thread of its own sends the progress, so the
// solver never waits for the daemon. Any thread may call the setters.
#ifndef FDTD_SOLVER_REPORTER_H
#define FDTD_SOLVER_REPORTER_H

#include "model/warnings.h"
#include "solver/inbox.h"
#include "solver/status.h"
#include "tuning/decision.h"

#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>

// Sends a message and releases it. If it is NULL or cannot be written the process ends, which is
// the one thing that the daemon can still notice.
void send_message(FILE *out, json_t *message);

struct reporter;

// Set-up cannot be interrupted, so if a cancel or a pause has to wait long for it the reporter
// ends the job, and the process. NULL if the thread cannot be started.
struct reporter *reporter_start(FILE *out, const struct order *order);

// A piece of work is finished, and the next may fairly take `grace_seconds`.
void reporter_progress(struct reporter *reporter, const struct job_status *status,
                       double grace_seconds);
void reporter_log_grew(struct reporter *reporter);
void reporter_warnings(struct reporter *reporter, const struct warnings *warnings);
void reporter_tuning(struct reporter *reporter, const struct decision *decision);

struct job_end {
    const char *state;
    const char *stop_reason;   // or NULL
    const struct error *error; // or NULL
    bool exiting;
};

// Sends "end", with the last status, and frees the reporter.
void reporter_end(struct reporter *reporter, struct job_end end);

#endif
