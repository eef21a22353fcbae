#include "storage/results/probe.h"
#include "storage/results/snapshot.h"

#include "common/checked.h"

#include <stdlib.h>
#include <string.h>

// The samples from `step` on come after the cursor's record; at step 0 there is none.
struct bookmark {
    int64_t step;
    struct record_cursor cursor;
};

struct log_source {
    struct result_source source;
    struct record_reader *reader;
    struct record_description *description;
    bool *wanted;
    struct bookmark bookmarks[RECORD_COMPONENTS];
};

static bool describe(struct record_reader *reader, enum record_log_state state,
                     const struct record_description *planned,
                     const struct record_description **description, bool *logged,
                     struct error *error) {
    static const struct record_description nothing;
    enum record_status status = record_reader_describe(reader, state, description, error);
    *logged = status == RECORD_FOUND;
    if (!*logged)
        *description = planned ? planned : &nothing;
    return status != RECORD_FAILED;
}

static bool read_times(struct result_source *source, int dimension, int64_t first, int64_t count,
                       void *values, struct error *error) {
    (void)dimension;
    (void)error;
    probe_times(((struct log_source *)source)->description->dt, first, count, values);
    return true;
}

// These samples have been counted, so they must be whole, as in a sealed log.
static bool read_samples(struct result_source *source, int component, int64_t first, int64_t count,
                         void *values, struct error *error) {
    struct log_source *log = (struct log_source *)source;
    struct bookmark *bookmark = &log->bookmarks[component];
    if (first < bookmark->step)
        bookmark->step = 0;
    record_reader_rewind(log->reader);
    if (bookmark->step > 0 &&
        record_reader_seek(log->reader, RECORD_LOG_SEALED, bookmark->cursor, error) != RECORD_FOUND)
        return false;
    const int64_t end = first + count;
    for (int64_t reached = bookmark->step; reached < end;) {
        struct record record;
        enum record_status status =
            record_reader_next(log->reader, RECORD_LOG_SEALED, log->wanted, &record, error);
        if (status == RECORD_NONE)
            error_format(error, "damaged_log", "", "the record log shrank while it was read");
        if (status != RECORD_FOUND)
            return false;
        if (!record.samples)
            continue;
        reached = record.first_step + record.steps;
        int64_t from = size_max(first, record.first_step);
        int64_t to = size_min(end, reached);
        if (from < to)
            memcpy((double *)values + (from - first),
                   record.samples + component * record.steps + (from - record.first_step),
                   (size_t)(to - from) * sizeof(double));
        if (reached <= end)
            *bookmark = (struct bookmark){reached, record.cursor};
    }
    return true;
}

static void close_log(struct result_source *source) {
    struct log_source *log = (struct log_source *)source;
    json_decref(source->result.attributes);
    record_reader_close(log->reader);
    free(log->description);
    free(log->wanted);
    free(log);
}

static bool find_probe(struct log_source *log, enum record_log_state state,
                       const struct record_description *description, bool logged, const char *name,
                       struct error *error) {
    int64_t m = record_description_find(description, name);
    if (m < 0) {
        result_unknown_monitor(error, name);
        return false;
    }
    const struct record_description alone = {
        .dt = description->dt, .monitor_count = 1, .monitors = &description->monitors[m]};
    log->description = record_description_copy(&alone, error);
    log->wanted = calloc((size_t)description->monitor_count, sizeof *log->wanted);
    int64_t *steps = calloc((size_t)description->monitor_count, sizeof *steps);
    bool found = (log->description && log->wanted && steps) || error_no_memory(error);
    if (found) {
        log->wanted[m] = true;
        found = (!logged || probe_count_steps(log->reader, state, log->wanted, steps, error)) &&
                probe_describe(log->description->monitors, steps[m], &log->source.result, error);
    }
    free(steps);
    return found;
}

struct result_source *result_log_open(const char *folder, enum record_log_state state,
                                      const struct record_description *planned, const char *monitor,
                                      struct error *error) {
    struct log_source *log = calloc(1, sizeof *log);
    if (!log) {
        (void)error_no_memory(error);
        return NULL;
    }
    log->source = (struct result_source){
        .read_coordinate = read_times, .read_array = read_samples, .close = close_log};
    log->reader = record_reader_open(folder, error);
    struct result_source *source = NULL;
    const struct record_description *description;
    bool logged;
    if (log->reader && describe(log->reader, state, planned, &description, &logged, error)) {
        const int64_t snapshot = record_description_find_snapshot(description, monitor);
        if (snapshot >= 0)
            source = snapshot_source_open(folder, state, description, snapshot, error);
        else if (find_probe(log, state, description, logged, monitor, error))
            return &log->source;
    }
    close_log(&log->source);
    return source;
}

static bool list_monitor(json_t *list, const char *name, const char *type) {
    return json_array_append_new(list, json_pack("{ss ss}", "name", name, "type", type)) == 0;
}

static json_t *list_monitors(const struct record_description *description, struct error *error) {
    json_t *list = json_array();
    bool listed = list != NULL;
    for (int64_t m = 0; listed && m < description->monitor_count; m++)
        listed = list_monitor(list, description->monitors[m].name, "probe");
    for (int64_t s = 0; listed && s < description->snapshot_count; s++)
        listed = list_monitor(list, description->snapshots[s].name, "snapshot");
    if (listed)
        return list;
    json_decref(list);
    (void)error_no_memory(error);
    return NULL;
}

json_t *result_log_list(const char *folder, enum record_log_state state,
                        const struct record_description *planned, struct error *error) {
    struct record_reader *reader = record_reader_open(folder, error);
    const struct record_description *description;
    bool logged;
    json_t *list = reader && describe(reader, state, planned, &description, &logged, error)
                       ? list_monitors(description, error)
                       : NULL;
    record_reader_close(reader);
    return list;
}
