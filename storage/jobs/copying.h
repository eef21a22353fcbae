// Copying and removing files, for backups and repairs. Private to this folder.
#ifndef FDTD_STORAGE_JOBS_COPYING_H
#define FDTD_STORAGE_JOBS_COPYING_H

#include "common/error.h"

// Fails if it exists.
bool create_folder(const char *path, struct error *error);

// From one folder to another. Leaves out a file that is gone, and links: the daemon makes those
// anew.
bool copy_file(const char *from, const char *to, const char *name, struct error *error);

// With all in it. It need not exist.
bool remove_folder(const char *path, struct error *error);

#endif
