// What this process may use of its host, within its affinity and its control groups' limits.
#ifndef FDTD_SOLVER_HOST_H
#define FDTD_SOLVER_HOST_H

#include <stdint.h>

struct host {
    char cpu_name[128];
    int cores;
    int64_t memory_bytes;
};

// `root` is put before the paths in /proc and /sys: "" for the real ones.
struct host host_describe(const char *root);

#endif
