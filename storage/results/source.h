// One monitor's result, read piece by piece from results.h5 or from the record log. Any number of
// threads may each use a source of their own.
//
// Error codes: "unknown_monitor", "damaged_results", and the record reader's.
#ifndef FDTD_STORAGE_RESULTS_SOURCE_H
#define FDTD_STORAGE_RESULTS_SOURCE_H

#include "storage/records/reader.h"
#include "storage/results/checked_file.h"
#include "storage/results/result.h"

struct result_source {
    struct result result; // with labels, but no values

    // Each gives `count` elements, starting at `first` in the order of storage. Reading forwards
    // is cheapest. Labels are not read this way.
    bool (*read_coordinate)(struct result_source *source, int dimension, int64_t first,
                            int64_t count, void *values, struct error *error);
    bool (*read_array)(struct result_source *source, int array, int64_t first, int64_t count,
                       void *values, struct error *error);
    void (*close)(struct result_source *source);
};

struct result_source *result_file_open(const char *folder, const char *monitor,
                                       struct error *error);

// Of a source from result_file_open. With it, the file can be read again without HDF5.
const struct result_layout *result_file_layout(const struct result_source *source);

// For the file's bytes as they are. Unlike checked_file_open, it tells a file that has lost its
// checksums from one that never had any.
struct checked_file *result_file_open_bytes(const char *folder, struct error *error);

bool result_file_exists(const char *folder);
bool result_file_remove(const char *folder, struct error *error); // if it is there

// Reads all of the file, and holds it against its checksums.
bool result_file_check(const char *folder, struct error *error);

// Holds the samples that the log has now. `planned` may be NULL; it stands in for the description
// of a log that does not exist yet.
struct result_source *result_log_open(const char *folder, enum record_log_state state,
                                      const struct record_description *planned, const char *monitor,
                                      struct error *error);

// Both give [{"name", "type"}], in the order of storage.
json_t *result_file_list(const char *folder, struct error *error);
json_t *result_log_list(const char *folder, enum record_log_state state,
                        const struct record_description *planned, struct error *error);

// Those that result_writer_publish was given, as they are stored.
json_t *result_file_attributes(const char *folder, struct error *error);

// Sets "unknown_monitor". The name may be any bytes that a client sent.
void result_unknown_monitor(struct error *error, const char *name);

#endif
