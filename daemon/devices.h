// The devices that the daemon runs jobs on. It learns of them from a worker, and never calls CUDA.
#ifndef FDTD_DAEMON_DEVICES_H
#define FDTD_DAEMON_DEVICES_H

#include "daemon/settings.h"
#include "kernels/subdomain.h"

struct device {
    char id[SETTING_HOST_BYTES + 16]; // on another host, HOST:ID
    char host[SETTING_HOST_BYTES];    // empty for this one
    char backend[16];
    char name[256];
    char uuid[64]; // empty for the CPU
    bool is_cuda;
    struct card card;   // if it is one
    int cores, threads; // of the CPU: all, and those that a worker takes unless it is told
    int64_t memory_bytes;
    int slots; // how many jobs it runs at once
};

// They never change, so any thread may read them. This host's come first, and then each other
// host's. Those serve only in split grids, behind a lead on this host, so that no other host writes
// to the state folder.
struct devices {
    struct device items[SETTING_LIST_ITEMS]; // at least one; their slots fit the same bound
    int count;
    struct device host;
    char reason[1024]; // for the first one's backend
    bool can_split;
};

// The devices of one worker's ranks. The first is on this host.
struct team {
    int count;
    const struct device *devices[MOST_PARTS];
};

// Blocks until the workers have answered. Another host that does not is left out.
bool devices_choose(struct devices *devices, const struct settings *settings, struct error *error);

static inline bool device_is_local(const struct device *device) {
    return !device->host[0];
}

// The memory for each of this many parts of a grid on the device.
int64_t device_share_bytes(const struct device *device, int sharers);

// What names it over restarts, when cards may be numbered differently.
const char *device_identity(const struct device *device);

// The threads for each of the device's workers, or 0 to leave that to the worker.
int devices_threads(const struct device *device, const struct settings *settings);

// The choices that the settings force on the device's workers.
struct engine_options devices_forced(const struct device *device, const struct settings *settings);

#endif
