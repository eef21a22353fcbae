// Disk space that is set aside for a job's next checkpoint, so that a pause or a stop can save it
// even after another program has filled the disk. It is a file without a name, so it never outlasts
// its process.
#ifndef FDTD_STORAGE_CHECKPOINTS_RESERVE_H
#define FDTD_STORAGE_CHECKPOINTS_RESERVE_H

#include <stdatomic.h>
#include <stdint.h>

// Starts as all zeros.
struct reserve {
    _Atomic int64_t bytes; // that it holds
    int fd;                // while there are any
};

// For one that holds nothing. It stays so if the disk cannot set the space aside.
void reserve_take(struct reserve *reserve, const char *folder, int64_t bytes);

// Any thread may call it. Gives how much it has freed.
int64_t reserve_release(struct reserve *reserve);

#endif
