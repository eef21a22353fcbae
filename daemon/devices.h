// The devices that the daemon runs jobs on. It learns of them from a worker, and never calls CUDA.
#ifndef FDTD_DAEMON_DEVICES_H
#define FDTD_DAEMON_DEVICES_H

#include "daemon/settings.h"

#include <stdint.h>

struct device {
    char id[16];
    char backend[16];
    char name[256];
    char uuid[64]; // empty for the CPU
    bool is_cuda;
    struct card card;   // if it is one
    int cores, threads; // of the CPU: all, and those that a worker takes unless it is told
    int64_t memory_bytes;
    int slots; // how many jobs it runs at once
};

// They never change, so any thread may read them.
struct devices {
    struct device items[SETTING_LIST_ITEMS]; // at least one; their slots fit the same bound
    int count;
    struct device host;
    char reason[1024]; // for the first one's backend
};

// Blocks until the worker has answered.
bool devices_choose(struct devices *devices, const struct settings *settings, struct error *error);

// What names it over restarts, when cards may be numbered differently.
const char *device_identity(const struct device *device);

// The threads for each of the device's workers, or 0 to leave that to the worker.
int devices_threads(const struct device *device, const struct settings *settings);

// The choices that the settings force on the device's workers.
struct engine_options devices_forced(const struct device *device, const struct settings *settings);

#endif
