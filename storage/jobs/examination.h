// Judging a state folder and its job store, without changing a byte or a mode in it.
#ifndef FDTD_STORAGE_JOBS_EXAMINATION_H
#define FDTD_STORAGE_JOBS_EXAMINATION_H

#include "storage/jobs/witness.h"

#include <sqlite3.h>

#define LOCK_NAME "lock"
#define JOBS_FOLDER_NAME "jobs"
#define UPLOADS_FOLDER_NAME "files"

struct examination {
    struct witness witness;
    enum witness_finding witness_finding;
    bool has_lock;       // any folder has that a daemon has run on, and no backup
    int64_t last_folder; // the highest id in jobs/, or 0
    int version;         // of the store; 0 if there is none yet
    struct history history;
    bool harmed; // the failure is that the store is lost or damaged, or has gone back
};

// True for a folder whose store is sound, and for one that is free to become a state folder. Unless
// it is `in_use`, the caller must keep daemons out meanwhile.
bool examine_folder(const char *folder, bool in_use, struct examination *found,
                    struct error *error);

// Fails on a folder that is only free to become one.
bool examination_has_store(const struct examination *found, const char *folder,
                           struct error *error);

// Connects to the folder's store as it lies, for reading. See examine_folder for `in_use`.
sqlite3 *examination_connect(const char *folder, bool in_use, struct error *error);

// The id that a name stands for, as in jobs/, or 0 if the daemon would not write it so.
int64_t id_of_name(const char *name);

#endif
