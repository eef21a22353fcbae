// The job store's witness: a small file beside the database that remembers how far it has come.
// SQLite takes a damaged log for one that a crash cut short, and drops its commits in silence. Nor
// can it know that an older database was put back. The witness shows both. Version 1.
//
// The file is two slots of 4096 bytes, each a struct witness, little-endian. They are overwritten
// in turn, so a full disk does not stop a write, and a torn one leaves the slot before it. A slot
// is written after the commit that it tells of is synced, so a sound store is never behind it.
#ifndef FDTD_STORAGE_JOBS_WITNESS_H
#define FDTD_STORAGE_JOBS_WITNESS_H

#include "common/error.h"

#include <limits.h>
#include <stdint.h>

#define WITNESS_NAME "jobs.witness"
#define WITNESS_DRAFT_NAME WITNESS_NAME ".draft"

enum { WITNESS_TOKENS = 371 };

// How far a store has come.
struct history {
    int64_t identity; // random, and the same in all copies of a store
    int64_t changes;  // its commits so far; at 0 a witness says nothing
    int64_t last_job, last_token;
    int64_t token_count;            // of those in force
    int64_t tokens[WITNESS_TOKENS]; // checksums of the oldest ones' hashes
};

struct witness {
    char magic[4]; // "FDTW"
    uint32_t version;
    uint64_t writes; // the slot with more is the newer
    struct history history;
    uint32_t store_version; // that its writer had
    uint32_t stopped;       // 1 once the store was closed in order
    int64_t inode, born;    // of this file, which a copy of it does not share
    int64_t written;        // milliseconds since 1970
    uint64_t standing;      // a hash of its owner, group, mode and number of links
    char folder[1024];      // where it lay, cut if need be
    uint64_t checksum;      // XXH3 of all before it
};

enum witness_finding {
    WITNESS_ABSENT,
    WITNESS_DAMAGED,
    WITNESS_ORIGINAL, // it is sound, and the file that was written
    WITNESS_COPIED,   // it is sound, but was copied, or moved from another disk
};

// The witness is all zeros unless it is sound.
bool witness_read(const char *folder, struct witness *witness, enum witness_finding *finding,
                  struct error *error);

struct witness_file;

// Replaces the folder's witness, whole or not at all, and keeps it open.
struct witness_file *witness_create(const char *folder, const struct history *history,
                                    struct error *error);

// The same, but in place if the folder has a sound one, which needs no room on the disk.
struct witness_file *witness_open(const char *folder, const struct history *history,
                                  struct error *error);

// Synced on return.
bool witness_write(struct witness_file *file, const struct history *history, struct error *error);

// Notes an orderly stop, if it can. Accepts NULL.
void witness_close(struct witness_file *file);

#endif
