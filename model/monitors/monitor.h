// The job's "monitors". A kind of monitor is one file that defines a monitor_type, and a row in
// monitor.c.
#ifndef FDTD_MODEL_MONITORS_MONITOR_H
#define FDTD_MODEL_MONITORS_MONITOR_H

#include "model/plan.h"
#include "model/read/node.h"

struct assembly;

struct monitor {
    const struct monitor_type *type;
    const char *name;
    void *details; // the type's own
};

struct monitor_type {
    const char *const *keys;
    size_t details_size;
    bool (*read)(const struct node *node, struct monitor *monitor);
    // Adds to the plan's shape and disk bytes, without expanding anything. The steps are known.
    void (*count)(const struct monitor *monitor, struct plan *plan);
    // Adds its taps to the problem, and its description to the setup.
    bool (*assemble)(const struct monitor *monitor, struct assembly *assembly);
    // Its entry in plan_describe_log; NULL if memory is short. Only for a type that is streamed.
    json_t *(*describe)(const struct monitor *monitor);
};

extern const struct monitor_type probe_monitor;

bool read_monitors(const struct node *node);
void free_monitors(struct job *job);

// A list of distinct components. If it is absent, all six.
bool read_components(const struct node *node, enum component components[COMPONENTS],
                     int32_t *count);

#endif
