// Copying a state folder, which a daemon may be using, to a new state folder.
#ifndef FDTD_STORAGE_JOBS_BACKUP_H
#define FDTD_STORAGE_JOBS_BACKUP_H

#include "common/error.h"

// The copy is made as NAME.partial, and gets its name once it is whole and synced. Slashes are cut
// from the end of `name`.
bool back_up(const char *state, char *name, struct error *error);

#endif
