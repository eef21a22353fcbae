#include "api/formats/stream.h"

#include "api/formats/body.h"
#include "api/formats/query.h"
#include "api/formats/stream_format.h"
#include "api/formats/stream_points.h"
#include "common/checked.h"
#include "common/error_json.h"
#include "storage/records/reader.h"
#include "storage/results/snapshot_tail.h"
#include "storage/results/source.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// How much of the log one piece may pass over.
enum { PIECE_LOG_BYTES = 512 << 10 };

// The first is the default.
static const struct stream_format *const formats[] = {&stream_ndjson, &stream_csv, &stream_binary};

struct stream {
    struct producer producer;
    const struct stream_format *format;
    struct stream_view view;
    int64_t job, from;
    struct record_description *description;
    bool *wanted;          // for each probe, and after them for each snapshot
    int64_t *header_index; // for each monitor that is wanted
    bool reads_probes;

    enum record_log_state job_state;
    bool abandoned; // it failed or was cancelled, so no point will grow again
    struct stream_points points;

    // Of the current point.
    struct record_reader *reader;
    enum record_log_state state;
    bool described;              // the log has been found, and `description` is its own
    struct stream_cursor cursor; // after all that has been written
    bool placed;                 // the reader has found the cursor in the log
    struct record record; // waits for the pieces before it; there is none unless it has samples
    struct snapshot_tail *snapshots;

    json_t *header, *point, *progress, *end; // records that are yet to be written
};

// The wanted monitors, as a header or a point's record shows them. NULL if memory is short.
static json_t *list_monitors(const struct stream *stream) {
    const struct record_description *description = stream->description;
    const int64_t probes = description->monitor_count;
    json_t *list = json_array();
    for (int64_t m = 0; m < probes + description->snapshot_count; m++) {
        if (stream->wanted[m] &&
            json_array_append_new(
                list, m < probes
                          ? record_monitor_to_json(&description->monitors[m])
                          : record_snapshot_to_json(&description->snapshots[m - probes])) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static bool follow_snapshots(struct stream *stream, struct error *error) {
    const struct record_description *description = stream->description;
    const struct snapshot_place *after = stream->cursor.has_piece ? &stream->cursor.piece : NULL;
    char folder[PATH_MAX];
    if (!stream_points_folder(&stream->points, folder, error))
        return false;
    stream->snapshots = snapshot_tail_open(folder, description, error);
    bool ok = stream->snapshots != NULL;
    for (int64_t s = 0; ok && s < description->snapshot_count; s++)
        if (stream->wanted[description->monitor_count + s])
            ok = snapshot_tail_add(stream->snapshots, s, stream->from, after, error);
    return ok;
}

static bool announce_point(struct stream *stream, const struct record_description *logged,
                           struct error *error) {
    struct record_description *own = record_description_copy(logged, error);
    if (!own)
        return false;
    free(stream->description);
    stream->description = own;
    stream->view.dt = own->dt;
    stream->view.point = stream->points.current;
    json_t *values = stream_points_values(&stream->points, error);
    if (!values)
        return false;
    stream->point =
        json_pack("{ss sI so sf so}", "type", "point", "point", (json_int_t)stream->view.point,
                  "values", values, "dt", own->dt, "monitors", list_monitors(stream));
    return stream->point || error_no_memory(error);
}

static bool take_description(struct stream *stream, const struct record_description *logged,
                             struct error *error) {
    const bool is_sweep = stream->view.is_sweep;
    if (!(is_sweep ? record_description_alike : record_description_equal)(logged,
                                                                          stream->description))
        return error_set(
            error, "log_mismatch",
            "the job runs with other monitors than this header named: open a new stream");
    stream->described =
        (!is_sweep || announce_point(stream, logged, error)) && follow_snapshots(stream, error);
    return stream->described;
}

// Gets the reader to the stream's first record, once the log holds it.
static enum record_status place_reader(struct stream *stream, struct error *error) {
    if (stream->placed)
        return RECORD_FOUND;
    const struct record_description *logged;
    enum record_status status =
        record_reader_describe(stream->reader, stream->state, &logged, error);
    if (status == RECORD_FOUND && !stream->described && !take_description(stream, logged, error))
        return RECORD_FAILED;
    if (status == RECORD_FOUND && stream->cursor.record.offset > 0)
        status = record_reader_seek(stream->reader, stream->state, stream->cursor.record, error);
    stream->placed = status == RECORD_FOUND;
    return status;
}

static void write_record(struct stream *stream, struct buffer *out) {
    const struct record *record = &stream->record;
    int64_t skipped = size_max(stream->from - record->first_step, 0);
    struct stream_data data = {
        .monitor = &stream->description->monitors[record->monitor],
        .header_index = stream->header_index[record->monitor],
        .run = stream_points_first_run(&stream->points) + record->run,
        .first_step = record->first_step + skipped,
        .steps = record->steps - skipped,
    };
    for (int c = 0; c < data.monitor->component_count; c++)
        data.samples[c] = record->samples + c * record->steps + skipped;
    stream->cursor.record = record->cursor;
    stream_cursor_format(&stream->cursor, stream->job, data.cursor);
    stream->format->data(&stream->view, &data, out);
    stream->record.samples = NULL;
}

static void write_piece(struct stream *stream, const struct snapshot_piece *read,
                        struct buffer *out) {
    const struct snapshot_place place = read->place;
    const struct record_snapshot *snapshot = &stream->description->snapshots[place.snapshot];
    struct stream_piece piece = {
        .snapshot = snapshot,
        .header_index = stream->header_index[stream->description->monitor_count + place.snapshot],
        .run = stream_points_first_run(&stream->points) + snapshot->run,
        .step = place.frame * snapshot->every,
        .first_point = place.piece * SNAPSHOT_PIECE_POINTS,
        .points = snapshot_piece_points(snapshot, place.piece),
        .values = read->values,
    };
    stream->cursor.has_piece = true;
    stream->cursor.piece = place;
    stream_cursor_format(&stream->cursor, stream->job, piece.cursor);
    stream->format->piece(&stream->view, &piece, out);
}

// Writes the probes' next record or the snapshots' next piece, or passes over a record. If both are
// there, the earlier goes first. Neither waits for the other, as the cursor holds both places.
static enum record_status write_next(struct stream *stream, struct buffer *out,
                                     struct error *error) {
    struct record *record = &stream->record;
    if (stream->reads_probes && !record->samples) {
        const enum record_status status =
            record_reader_next(stream->reader, stream->state, stream->wanted, record, error);
        if (status == RECORD_FOUND && record->first_step + record->steps <= stream->from)
            record->samples = NULL;
        if (status != RECORD_NONE && !record->samples)
            return status;
    }
    struct snapshot_piece piece;
    const enum record_status status = snapshot_tail_next(
        stream->snapshots, stream->state, record->samples ? record : NULL, &piece, error);
    if (status == RECORD_FOUND)
        write_piece(stream, &piece, out);
    if (status != RECORD_NONE || !record->samples)
        return status;
    write_record(stream, out);
    return RECORD_FOUND;
}

static void drop(json_t **record) {
    json_decref(*record);
    *record = NULL;
}

static bool open_reader(struct stream *stream, struct error *error) {
    char folder[PATH_MAX];
    if (stream_points_folder(&stream->points, folder, error))
        stream->reader = record_reader_open(folder, error);
    return stream->reader != NULL;
}

// A point that is not finished may yet grow, unless the job is over. To pass it sooner would put
// the rest of it behind the cursor.
static bool may_pass_point(const struct stream *stream) {
    return stream->points.current < stream->points.last &&
           (stream->state == RECORD_LOG_SEALED || stream->abandoned);
}

static bool pass_point(struct stream *stream, struct error *error) {
    record_reader_close(stream->reader);
    snapshot_tail_close(stream->snapshots);
    stream->reader = NULL;
    stream->snapshots = NULL;
    stream->described = stream->placed = false;
    stream->cursor = (struct stream_cursor){.point = ++stream->points.current};
    return open_reader(stream, error);
}

// RECORD_FOUND if it stopped only because the call's work is done.
static enum record_status write_records(struct stream *stream, struct buffer *out,
                                        struct error *error) {
    stream->state = stream_points_state(&stream->points, stream->job_state);
    enum record_status status = place_reader(stream, error);
    if (stream->point && stream->format->point)
        stream->format->point(&stream->view, stream->point, out);
    drop(&stream->point);
    int64_t limit = record_reader_place(stream->reader).offset + PIECE_LOG_BYTES;
    while (status == RECORD_FOUND && out->length < BODY_PIECE_BYTES && out->failure == BUFFER_OK &&
           record_reader_place(stream->reader).offset < limit)
        status = write_next(stream, out, error);
    if (status == RECORD_NONE && may_pass_point(stream))
        return pass_point(stream, error) ? RECORD_FOUND : RECORD_FAILED;
    return status;
}

// Frames and later points are read from files that are not held open, so deleting the job takes
// the rest away.
static bool was_deleted(const struct stream *stream) {
    if (stream->view.is_sweep)
        return stream_points_are_gone(&stream->points);
    return stream->view.has_snapshot && record_reader_log_is_gone(stream->reader);
}

static void write_failure(const struct stream *stream, const struct error *error,
                          struct buffer *out) {
    json_t *end =
        json_pack("{ss ss so}", "type", "end", "state", "failed", "error", error_to_json(error));
    stream->format->end(&stream->view, end, out);
    json_decref(end);
}

static void write_deleted(const struct stream *stream, struct buffer *out) {
    json_t *end =
        json_pack("{ss ss sn sn}", "type", "end", "state", "deleted", "stop_reason", "error");
    stream->format->end(&stream->view, end, out);
    json_decref(end);
}

static enum producer_status fill(struct producer *producer, struct buffer *out,
                                 struct error *error) {
    struct stream *stream = (struct stream *)producer;
    if (stream->header)
        stream->format->header(&stream->view, stream->header, out);
    drop(&stream->header);
    enum record_status status = write_records(stream, out, error);
    if (stream->progress)
        stream->format->progress(&stream->view, stream->progress, out);
    drop(&stream->progress);
    if (status == RECORD_FOUND)
        return PRODUCER_MORE;
    if (was_deleted(stream)) {
        write_deleted(stream, out);
        return PRODUCER_FINISHED;
    }
    if (status == RECORD_FAILED) {
        write_failure(stream, error, out);
        return PRODUCER_FAILED;
    }
    if (!stream->end)
        return PRODUCER_WAITING;
    stream->format->end(&stream->view, stream->end, out);
    return PRODUCER_FINISHED;
}

static void destroy(struct producer *producer) {
    struct stream *stream = (struct stream *)producer;
    json_decref(stream->header);
    json_decref(stream->point);
    json_decref(stream->progress);
    json_decref(stream->end);
    record_reader_close(stream->reader);
    snapshot_tail_close(stream->snapshots);
    stream_points_close(&stream->points);
    free(stream->header_index);
    free(stream->wanted);
    free(stream->description);
    free(stream);
}

static bool choose_format(struct stream *stream, const char *name, struct error *error) {
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        if (!name || strcasecmp(name, formats[f]->name) == 0) {
            stream->format = formats[f];
            stream->producer.content_type = formats[f]->content_type;
            return true;
        }
    }
    return error_set(error, "bad_query", "a stream's format is ndjson, csv or binary");
}

static bool choose_point(struct stream *stream, const struct stream_request *request,
                         struct error *error) {
    const bool chosen = stream_points_open(&stream->points, request, stream->cursor.point, error);
    stream->cursor.point = stream->points.current;
    return chosen;
}

// A log that exists knows best what it holds: another version of the program may have planned it.
static bool describe(struct stream *stream, const struct stream_request *request,
                     struct error *error) {
    const struct record_description *logged;
    if (!open_reader(stream, error) ||
        record_reader_describe(stream->reader, stream->state, &logged, error) == RECORD_FAILED)
        return false;
    stream->description = record_description_copy(logged ? logged : request->description, error);
    return stream->description != NULL;
}

static bool want_monitor(const char *name, void *context, struct error *error) {
    struct stream *stream = context;
    const int64_t probe = record_description_find(stream->description, name);
    const int64_t snapshot = record_description_find_snapshot(stream->description, name);
    if (probe < 0 && snapshot < 0) {
        result_unknown_monitor(error, name);
        return false;
    }
    stream->wanted[probe >= 0 ? probe : stream->description->monitor_count + snapshot] = true;
    stream->reads_probes |= probe >= 0;
    return true;
}

static bool choose_monitors(struct stream *stream, const struct stream_request *request,
                            struct error *error) {
    const size_t probes = (size_t)stream->description->monitor_count;
    const size_t count = probes + (size_t)stream->description->snapshot_count;
    stream->wanted = calloc(count + 1, sizeof *stream->wanted);
    stream->header_index = calloc(count + 1, sizeof *stream->header_index);
    if (!stream->wanted || !stream->header_index)
        return error_no_memory(error);
    stream->reads_probes = request->monitor_count == 0;
    memset(stream->wanted, stream->reads_probes, probes);
    for (size_t i = 0; i < request->monitor_count; i++)
        if (!query_each_item(request->monitors[i], want_monitor, stream, error))
            return false;
    return true;
}

static void show_components(struct stream_view *view, const uint8_t *components, int count) {
    for (int c = 0; c < count; c++)
        view->has_component[components[c]] = true;
}

// Numbers the wanted monitors, whose components join the view.
static void show_monitors(struct stream *stream) {
    const struct record_description *description = stream->description;
    const int64_t probes = description->monitor_count;
    for (int64_t m = 0, shown = 0; m < probes + description->snapshot_count; m++) {
        if (!stream->wanted[m])
            continue;
        stream->header_index[m] = shown++;
        if (m < probes) {
            const struct record_monitor *probe = &description->monitors[m];
            show_components(&stream->view, probe->components, probe->component_count);
        } else {
            const struct record_snapshot *snapshot = &description->snapshots[m - probes];
            show_components(&stream->view, snapshot->components, snapshot->component_count);
            stream->view.has_snapshot = true;
        }
    }
}

static bool make_header(struct stream *stream, const json_t *plan, struct error *error) {
    show_monitors(stream);
    stream->view.dt = stream->description->dt;
    stream->header =
        json_pack("{ss sI sf so sO* sO*}", "type", "header", "job", (json_int_t)stream->job, "dt",
                  stream->view.dt, "monitors", list_monitors(stream), "points",
                  json_object_get(plan, "points"), "swept", json_object_get(plan, "swept"));
    return stream->header || error_no_memory(error);
}

struct producer *stream_open(const struct stream_request *request, struct error *error) {
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        (void)error_no_memory(error);
        return NULL;
    }
    stream->producer = (struct producer){.fill = fill, .destroy = destroy};
    producer_start(&stream->producer);
    stream->job = request->job;
    stream->job_state = stream->state = RECORD_LOG_GROWING;
    stream->view.is_sweep = planned_points(request->plan) > 0;
    if (choose_format(stream, request->format, error) &&
        query_index("from", request->from, &stream->from, error) &&
        (!request->cursor ||
         stream_cursor_parse(request->cursor, request->job, &stream->cursor, error)) &&
        choose_point(stream, request, error) && describe(stream, request, error) &&
        choose_monitors(stream, request, error) && place_reader(stream, error) != RECORD_FAILED &&
        make_header(stream, request->plan, error))
        return &stream->producer;
    producer_free(&stream->producer);
    return NULL;
}

static bool queue_record(json_t **slot, const char *type, const json_t *fields) {
    json_t *record = json_pack("{ss}", "type", type);
    json_t *copy = json_deep_copy(fields);
    bool made = json_object_update_missing(record, copy) == 0;
    json_decref(copy);
    if (made) {
        drop(slot);
        *slot = record;
    } else {
        json_decref(record);
    }
    return made;
}

bool stream_progress(struct producer *producer, const json_t *fields) {
    struct stream *stream = (struct stream *)producer;
    return stream->end || queue_record(&stream->progress, "progress", fields);
}

bool stream_end(struct producer *producer, const json_t *fields) {
    struct stream *stream = (struct stream *)producer;
    if (stream->end)
        return true;
    if (!queue_record(&stream->end, "end", fields))
        return false;
    const char *state = json_string_value(json_object_get(fields, "state"));
    state = state ? state : "";
    stream->job_state = strcmp(state, "succeeded") == 0 ? RECORD_LOG_SEALED : RECORD_LOG_STOPPED;
    stream->abandoned = strcmp(state, "failed") == 0 || strcmp(state, "cancelled") == 0;
    return true;
}
