// Disk space set aside behind the ends of the job store's files, so that deletions, cancels and
// the ends of jobs can still be stored when another program has filled the disk.
#ifndef FDTD_STORAGE_JOBS_HEADROOM_H
#define FDTD_STORAGE_JOBS_HEADROOM_H

#include <sqlite3.h>

struct headroom {
    int database, log; // descriptors, or -1
};

struct headroom headroom_open(sqlite3 *db);

// Call it before the store grows. A file system that cannot set space aside goes without.
void headroom_renew(const struct headroom *headroom);

// Before the connection is closed, which would delete the log and its index: the next start must
// not need room for them. The log is left empty, and so cannot be replayed into another database.
void headroom_keep(const struct headroom *headroom, sqlite3 *db);

// Only after the connection is closed: closing any descriptor of a file drops SQLite's locks.
void headroom_close(const struct headroom *headroom);

#endif
