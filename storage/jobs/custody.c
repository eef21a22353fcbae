#include "storage/jobs/custody.h"

#include "common/files.h"
#include "common/log.h"
#include "storage/jobs/change.h"
#include "storage/jobs/restore.h"
#include "storage/jobs/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { FULL_DISK_BYTES = 1 << 20 };

// Without O_CREAT among the flags, a folder that has no lock stays unlocked.
static bool lock(struct custody *custody, const char *folder, int flags, struct error *error) {
    char path[PATH_MAX];
    if (!file_path(path, folder, LOCK_NAME, error))
        return false;
    custody->lock = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (custody->lock < 0)
        return (!flags && (errno == ENOENT || errno == EISDIR)) || file_error(error, "open", path);
    if (flock(custody->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return file_error(error, "lock", path);
    return error_set(error, "state_in_use",
                     "another fdtdd is using %s; stop it, or name another folder with --state",
                     folder);
}

// A backup has no witness. One of version 0.1.0 is told from its state folders by having no lock.
static bool has_lost_witness(const struct examination *found) {
    return found->version > 0 && (found->witness_finding == WITNESS_DAMAGED ||
                                  (found->witness_finding == WITNESS_ABSENT &&
                                   (found->history.changes > 0 || !found->has_lock)));
}

// An empty witness keeps that sign, should this start end between making the lock and the restore.
static bool keep_sign_of_backup(const struct examination *found, const char *folder,
                                struct error *error) {
    char path[PATH_MAX];
    if (!has_lost_witness(found))
        return true;
    if (!file_path(path, folder, WITNESS_NAME, error))
        return false;
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return (fd >= 0 && close(fd) == 0) || file_error(error, "create", path);
}

bool custody_examine(struct custody *custody, const char *folder, struct error *error) {
    *custody = (struct custody){.lock = -1};
    return lock(custody, folder, 0, error) && examine_folder(folder, false, &custody->found, error);
}

bool custody_lock(struct custody *custody, const char *folder, struct error *error) {
    return custody->lock >= 0 || (keep_sign_of_backup(&custody->found, folder, error) &&
                                  lock(custody, folder, O_CREAT, error));
}

void custody_release(struct custody *custody) {
    if (custody->lock >= 0)
        close(custody->lock);
    custody->lock = -1;
}

// Whether the folder that this one was copied from is still there, and has gone on since.
static bool find_later_original(const struct examination *found, struct witness *original) {
    enum witness_finding finding;
    struct error ignored;
    return witness_read(found->witness.folder, original, &finding, &ignored) &&
           original->history.identity == found->history.identity &&
           original->history.changes > found->history.changes;
}

// A plain copy is made of a stopped daemon's folder, and restored by putting it in that one's
// place. A folder in a new place was most likely moved.
bool custody_is_restored(const struct examination *found, const char *folder) {
    const struct witness *witness = &found->witness;
    return has_lost_witness(found) ||
           (found->witness_finding == WITNESS_COPIED && witness->stopped &&
            strncmp(witness->folder, folder, sizeof witness->folder - 1) == 0);
}

static bool allow_for_restore(struct store *store, const struct examination *found,
                              const char *folder, struct error *error) {
    if (custody_is_restored(found, folder)) {
        log_warning("%s is taken for a restored backup, as its " WITNESS_NAME " is %s", folder,
                    has_lost_witness(found) ? "missing or damaged" : "a copy");
        return restore_blindly(store, error);
    }
    if (found->witness_finding != WITNESS_COPIED)
        return true;
    struct witness original;
    if (find_later_original(found, &original)) {
        log_warning("%s is an older copy of %s", folder, found->witness.folder);
        return restore_by_witness(store, &original.history, error);
    }
    log_warning("these files were copied or moved from %s. If that folder was in use afterwards, "
                "stop the daemon and delete " WITNESS_NAME " here, or old ids and tokens come back",
                found->witness.folder);
    return true;
}

static bool commit_nothing(struct store *store, struct error *error) {
    return change_begin(store, error) && change_end(store, true, error);
}

// A store that has counted a change must have a witness, so the first one comes before that. And a
// commit that SQLite has recovered after a kill may not be synced until another follows it.
static bool attach_witness(struct store *store, const struct examination *found, const char *folder,
                           struct error *error) {
    struct history history;
    if (!history_read(store, &history, error))
        return false;
    const bool is_first = history.changes == 0;
    if (is_first)
        history = (struct history){0};
    else if (history.changes != found->witness.history.changes &&
             !(commit_nothing(store, error) && history_read(store, &history, error)))
        return false;
    store->witness = witness_open(folder, &history, error);
    return store->witness && (!is_first || commit_nothing(store, error));
}

struct store *custody_open_store(const struct custody *custody, const char *folder,
                                 struct error *error) {
    char path[PATH_MAX];
    if (!file_path(path, folder, DATABASE_NAME, error))
        return NULL;
    struct store *store = store_open(path, error);
    // The log's name must be safe before the witness tells of what is in it.
    if (store && file_sync(folder, error) &&
        allow_for_restore(store, &custody->found, folder, error) &&
        attach_witness(store, &custody->found, folder, error))
        return store;
    struct error ignored;
    const bool is_full = folder_free_bytes(folder, &ignored) < FULL_DISK_BYTES;
    error_format(error, error->code, "", "%s: %s%s", path, error->message,
                 is_full ? ". Its disk is full: free some space" : "");
    store_close(store);
    return NULL;
}
