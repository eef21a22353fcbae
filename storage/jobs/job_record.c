#include "storage/jobs/job_record.h"

#include <string.h>
#include <strings.h>

static const char *const state_names[JOB_STATES] = {
    [JOB_QUEUED] = "queued",       [JOB_RUNNING] = "running", [JOB_PAUSED] = "paused",
    [JOB_SUCCEEDED] = "succeeded", [JOB_FAILED] = "failed",   [JOB_CANCELLED] = "cancelled",
};

const char *job_state_name(enum job_state state) {
    return state_names[state];
}

bool job_state_from_name(const char *name, enum job_state *state) {
    for (*state = 0; *state < JOB_STATES; (*state)++)
        if (strcasecmp(name, state_names[*state]) == 0)
            return true;
    return false;
}

void job_record_set(struct job_record *record, enum job_part part, json_t *value) {
    json_decref(record->parts[part]);
    record->parts[part] = value;
}

void job_record_copy(struct job_record *to, const struct job_record *from) {
    const struct job_record copy = *from;
    for (int part = 0; part < JOB_PARTS; part++)
        json_incref(copy.parts[part]);
    job_record_clear(to);
    *to = copy;
}

void job_record_clear(struct job_record *record) {
    for (int part = 0; part < JOB_PARTS; part++)
        json_decref(record->parts[part]);
    *record = (struct job_record){0};
}
