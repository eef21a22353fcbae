// Who is calling, and what they may touch. Nothing else decides either.
#ifndef FDTD_API_CALLER_H
#define FDTD_API_CALLER_H

#include "common/error.h"
#include "storage/jobs/job_record.h"

#include <sys/types.h>

// Everyone who is not known by name. What is theirs is open to all.
#define ANONYMOUS "anonymous"

struct caller {
    char name[JOB_OWNER_SIZE]; // the owner of the jobs that they submit
    bool is_local_user;        // on a unix socket
    bool is_admin;
    uid_t uid; // of a local user
};

// Names that were looked up lately, as that can mean asking a directory server. Starts as zeros.
struct user_names {
    struct user_name {
        uid_t uid;
        double expires;
        char name[JOB_OWNER_SIZE];
    } items[64];
};

// Leaves the name empty if it has to be looked up.
bool caller_identify(struct caller *caller, int socket, const struct user_names *names,
                     struct error *error);

// The first may block; any thread may call it.
bool caller_look_up_name(struct caller *caller, struct error *error);
void caller_remember_name(const struct caller *caller, struct user_names *names);

// Whether they may read a job's input and results, and change it.
bool caller_may_use(const struct caller *caller, const struct job_record *job);

#endif
