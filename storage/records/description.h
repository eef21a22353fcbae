// What a record log holds. It heads the log, and a stream's header is made from it.
#ifndef FDTD_STORAGE_RECORDS_DESCRIPTION_H
#define FDTD_STORAGE_RECORDS_DESCRIPTION_H

#include "common/error.h"
#include "storage/records/snapshot.h"

#include <jansson.h>
#include <stdint.h>

const char *record_component_name(int component);
const char *record_component_units(int component);
const char *record_axis_name(int axis); // "x", "y" or "z"

// A probe.
struct record_monitor {
    const char *name;
    double position[3]; // x, y, z in metres
    int component_count;
    uint8_t components[RECORD_COMPONENTS]; // in the order of the samples
    bool has_run;                          // without one, it records every run
    int64_t run;
};

// Sample n of a monitor is at t = n dt.
struct record_description {
    double dt; // seconds
    // Of the problem that gave the samples, or 0 if that is not known. Comparisons leave it out.
    uint64_t fingerprint;
    int64_t monitor_count;
    struct record_monitor *monitors;
    int64_t snapshot_count;
    struct record_snapshot *snapshots;
};

// {"dt", "monitors": [{"name", "type": "probe", "position", "components", "run"}]}, where "run" is
// optional. After the probes come the snapshots, as {"name", "type": "snapshot", "components",
// "run", "every", "precision", "shape", "z", "y", "x"}. Any "fingerprint" has 16 hex digits. NULL
// if memory is short.
json_t *record_description_to_json(const struct record_description *description);
json_t *record_monitor_to_json(const struct record_monitor *monitor);
json_t *record_snapshot_to_json(const struct record_snapshot *snapshot);

// All three return a single block, names included, for free(). The first releases its JSON, and
// takes NULL to mean that memory was short.
struct record_description *record_description_take_json(json_t *json, struct error *error);
struct record_description *record_description_from_json(const json_t *json, struct error *error);
struct record_description *record_description_copy(const struct record_description *description,
                                                   struct error *error);

// What a copy takes.
size_t record_description_bytes(const struct record_description *description);

bool record_description_equal(const struct record_description *a,
                              const struct record_description *b);

// Whether the monitors have the same names, types and components, as those of a sweep's points do.
bool record_description_alike(const struct record_description *a,
                              const struct record_description *b);

// The index among the probes, or among the snapshots; -1 if there is none.
int64_t record_description_find(const struct record_description *description, const char *name);
int64_t record_description_find_snapshot(const struct record_description *description,
                                         const char *name);

#endif
