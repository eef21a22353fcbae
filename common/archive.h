// Moves state to or from a checkpoint. Each owner of state lists its items once, in one function
// that serves both directions, so that saving and restoring cannot drift apart.
//
// After the first failure all further calls do nothing. What was being restored may then hold
// anything, and is only fit to be destroyed.
#ifndef FDTD_COMMON_ARCHIVE_H
#define FDTD_COMMON_ARCHIVE_H

#include "common/error.h"

#include <jansson.h>
#include <stdint.h>

struct archive {
    bool restoring, failed;
    // Of the checkpoint's format. An item that version 1 lacked is listed only if this is above 1.
    uint32_t version;
    struct error error; // once it has failed
    bool (*exchange)(struct archive *archive, void *bytes, int64_t size, struct error *error);
};

// An item is restored with the size that it was saved with.
void archive_bytes(struct archive *archive, void *bytes, int64_t size);

// For a number of a fixed width, or an array of such.
#define ARCHIVE(archive, item) archive_bytes(archive, &(item), sizeof(item))

// For a count of steps, or of something rarer. A restored one can be counted on without overflow.
#define ARCHIVE_COUNT(archive, item) (ARCHIVE(archive, item), archive_expect_count(archive, item))
void archive_expect_count(struct archive *archive, int64_t count);

// Saves *value, which may be NULL if memory was short, or replaces it.
void archive_json(struct archive *archive, json_t **value);

// Fails with the code "bad_checkpoint" and this reason unless `sound`. True while nothing has
// failed.
bool archive_expect(struct archive *archive, bool sound, const char *reason);

void archive_fail(struct archive *archive, const struct error *error);
void archive_fail_for_memory(struct archive *archive);

// False, with the error, if anything has failed.
bool archive_check(const struct archive *archive, struct error *error);

#endif
