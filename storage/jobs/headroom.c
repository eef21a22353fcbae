#include "storage/jobs/headroom.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// SQLite folds its log into the database, and starts it over, once it passes 4 MB. Deleting the
// largest input adds as much again.
enum { HEADROOM_BYTES = 12 << 20 };

struct headroom headroom_open(sqlite3 *db) {
    const char *path = sqlite3_db_filename(db, "main");
    const struct headroom headroom = {open(path, O_WRONLY | O_CLOEXEC),
                                      open(sqlite3_filename_wal(path), O_WRONLY | O_CLOEXEC)};
    headroom_renew(&headroom);
    return headroom;
}

void headroom_renew(const struct headroom *headroom) {
    struct stat status;
    if (headroom->log >= 0)
        (void)fallocate(headroom->log, FALLOC_FL_KEEP_SIZE, 0, HEADROOM_BYTES);
    if (headroom->database >= 0 && fstat(headroom->database, &status) == 0)
        (void)fallocate(headroom->database, FALLOC_FL_KEEP_SIZE, status.st_size, HEADROOM_BYTES);
}

void headroom_keep(const struct headroom *headroom, sqlite3 *db) {
    if (sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) != SQLITE_OK)
        return;
    headroom_renew(headroom);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

void headroom_close(const struct headroom *headroom) {
    if (headroom->database >= 0)
        close(headroom->database);
    if (headroom->log >= 0)
        close(headroom->log);
}
