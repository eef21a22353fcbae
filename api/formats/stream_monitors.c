#include "api/formats/stream_monitors.h"

#include "api/formats/description_pool.h"
#include "api/formats/query.h"
#include "api/formats/text.h"
#include "storage/results/source.h"

#include <stdlib.h>
#include <string.h>

enum { NUMBER_TEXT_BYTES = 26 };

#define LIST_START ", \"monitors\": ["
#define LIST_END "]}"

static int64_t count_all(const struct stream_monitors *monitors) {
    return monitors->description->monitor_count + monitors->description->snapshot_count;
}

bool stream_monitors_describe(struct stream_monitors *monitors,
                              const struct record_description *description, struct error *error) {
    const struct record_description *pooled = description_acquire(description, error);
    if (!pooled)
        return false;
    description_release(monitors->description);
    monitors->description = pooled;
    return true;
}

void stream_monitors_close(struct stream_monitors *monitors) {
    description_release(monitors->description);
    free(monitors->wanted);
    free(monitors->header_index);
}

static bool want_monitor(const char *name, void *context, struct error *error) {
    struct stream_monitors *monitors = context;
    const int64_t probe = record_description_find(monitors->description, name);
    const int64_t snapshot = record_description_find_snapshot(monitors->description, name);
    if (probe < 0 && snapshot < 0) {
        result_unknown_monitor(error, name);
        return false;
    }
    monitors->wanted[probe >= 0 ? probe : monitors->description->monitor_count + snapshot] = true;
    monitors->has_probe |= probe >= 0;
    return true;
}

static void show_components(struct stream_view *view, const uint8_t *components, int count) {
    for (int c = 0; c < count; c++)
        view->has_component[components[c]] = true;
}

static void show_monitors(struct stream_monitors *monitors, struct stream_view *view) {
    const struct record_description *description = monitors->description;
    const int64_t probes = description->monitor_count;
    int32_t shown = 0;
    for (int64_t m = 0; m < count_all(monitors); m++) {
        if (!monitors->wanted[m])
            continue;
        if (monitors->header_index)
            monitors->header_index[m] = shown++;
        if (m < probes) {
            const struct record_monitor *probe = &description->monitors[m];
            show_components(view, probe->components, probe->component_count);
        } else {
            const struct record_snapshot *snapshot = &description->snapshots[m - probes];
            show_components(view, snapshot->components, snapshot->component_count);
            view->has_snapshot = true;
        }
    }
}

bool stream_monitors_choose(struct stream_monitors *monitors, const struct stream_request *request,
                            struct stream_view *view, struct error *error) {
    const size_t count = (size_t)count_all(monitors);
    const bool named = request->monitor_count > 0;
    monitors->wanted = calloc(count + 1, sizeof *monitors->wanted);
    monitors->header_index = named ? calloc(count + 1, sizeof *monitors->header_index) : NULL;
    if (!monitors->wanted || (named && !monitors->header_index))
        return error_no_memory(error);
    monitors->has_probe = !named;
    memset(monitors->wanted, !named, (size_t)monitors->description->monitor_count);
    for (size_t i = 0; i < request->monitor_count; i++)
        if (!query_each_item(request->monitors[i], want_monitor, monitors, error))
            return false;
    show_monitors(monitors, view);
    return true;
}

int64_t stream_monitors_index(const struct stream_monitors *monitors, int64_t monitor) {
    return monitors->header_index ? monitors->header_index[monitor] : monitor;
}

// A piece of a snapshot is read whole, and its entry in a listing is spelt whole.
int64_t stream_monitors_bytes(const struct stream_monitors *monitors, bool is_sweep) {
    const struct record_description *description = monitors->description;
    int64_t values = 0, coordinates = 0;
    for (int64_t s = 0; s < description->snapshot_count; s++) {
        const struct record_snapshot *snapshot = &description->snapshots[s];
        if (!monitors->wanted[description->monitor_count + s])
            continue;
        const int64_t row_bytes = is_sweep
                                      ? SNAPSHOT_PIECE_POINTS * (int64_t)sizeof(double)
                                      : snapshot_piece_points(snapshot, 0) * snapshot->value_bytes;
        values = size_max(values, row_bytes * snapshot->component_count);
        coordinates =
            size_max(coordinates, snapshot->count[0] + snapshot->count[1] + snapshot->count[2]);
    }
    const size_t each = sizeof(bool) + (monitors->header_index ? sizeof(int32_t) : 0);
    return count_all(monitors) * (int64_t)each + values + coordinates * NUMBER_TEXT_BYTES;
}

static void write_fields(const json_t *fields, struct buffer *out) {
    text_json(out, fields);
    buffer_truncate(out, out->length - 1); // the closing brace
    buffer_append_text(out, LIST_START);
}

static void write_entry(const struct stream_monitors *monitors, int64_t m, struct buffer *out) {
    if (!monitors->wanted[m])
        return;
    const struct record_description *description = monitors->description;
    const int64_t probes = description->monitor_count;
    json_t *entry = m < probes ? record_monitor_to_json(&description->monitors[m])
                               : record_snapshot_to_json(&description->snapshots[m - probes]);
    buffer_append_text(out, stream_monitors_index(monitors, m) > 0 ? ", " : "");
    text_json(out, entry);
    json_decref(entry);
}

// Uses the end of `out` as scratch.
static size_t measure(const json_t *fields, const struct stream_monitors *monitors,
                      struct buffer *out) {
    const size_t start = out->length;
    size_t bytes = strlen(LIST_END);
    write_fields(fields, out);
    for (int64_t m = 0; m <= count_all(monitors); m++) {
        bytes += out->length - start;
        buffer_truncate(out, start);
        if (m < count_all(monitors))
            write_entry(monitors, m, out);
    }
    return bytes;
}

bool stream_listing_write(struct stream_listing *listing, const struct stream_monitors *monitors,
                          const struct stream_format *format, struct buffer *out) {
    if (listing->fields && format->end_listing) {
        if (!listing->begun && format->begin_listing) {
            listing->bytes = measure(listing->fields, monitors, out);
            format->begin_listing(listing->bytes, out);
        }
        if (!listing->begun)
            write_fields(listing->fields, out);
        listing->begun = true;
        while (listing->next < count_all(monitors) && stream_has_room(out))
            write_entry(monitors, listing->next++, out);
        if (listing->next < count_all(monitors))
            return false;
        buffer_append_text(out, LIST_END);
        format->end_listing(listing->bytes, out);
    }
    json_decref(listing->fields);
    *listing = (struct stream_listing){0};
    return true;
}
