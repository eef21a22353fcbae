#include "storage/results/snapshot_tail.h"

#include "storage/records/snapshot_reader.h"
#include "storage/results/snapshot.h"

#include <stdlib.h>
#include <string.h>

struct track {
    struct snapshot_place next;
    bool active; // it is wanted, and may have more
    // Once it is known to be in the result file.
    bool exported;
    int64_t frames, offsets[RECORD_COMPONENTS];
};

struct snapshot_tail {
    char *folder;
    const struct record_description *description;
    char *values;
    int64_t value_capacity;
    struct track tracks[];
};

struct snapshot_tail *snapshot_tail_open(const char *folder,
                                         const struct record_description *description,
                                         struct error *error) {
    struct snapshot_tail *tail =
        calloc(1, sizeof *tail + (size_t)description->snapshot_count * sizeof *tail->tracks);
    if (tail) {
        tail->description = description;
        tail->folder = strdup(folder);
        if (tail->folder)
            return tail;
    }
    free(tail);
    (void)error_no_memory(error);
    return NULL;
}

void snapshot_tail_close(struct snapshot_tail *tail) {
    if (!tail)
        return;
    free(tail->folder);
    free(tail->values);
    free(tail);
}

// The first piece of a snapshot that comes after a piece of any.
static struct snapshot_place place_after(const struct record_description *description,
                                         int64_t snapshot, struct snapshot_place after) {
    const struct record_snapshot *own = &description->snapshots[snapshot];
    const struct record_snapshot *other = &description->snapshots[after.snapshot];
    if (own == other) {
        snapshot_advance(own, &after);
        return after;
    }
    if (own->run != other->run)
        return (struct snapshot_place){snapshot, own->run < other->run ? INT64_MAX : 0, 0};
    const int64_t step = size_add(size_mul(after.frame, other->every), snapshot < after.snapshot);
    return (struct snapshot_place){snapshot, size_ceil_div(step, own->every), 0};
}

bool snapshot_tail_add(struct snapshot_tail *tail, int64_t snapshot, int64_t from_step,
                       const struct snapshot_place *after, struct error *error) {
    const struct record_description *description = tail->description;
    const struct record_snapshot *own = &description->snapshots[snapshot];
    if (after && after->snapshot >= description->snapshot_count)
        return error_set(error, "bad_cursor",
                         "the cursor's snapshot is not in this job: go on with from=STEP instead");
    struct snapshot_place next = {snapshot, size_ceil_div(from_step, own->every), 0};
    if (after && place_after(description, snapshot, *after).frame >= next.frame)
        next = place_after(description, snapshot, *after);
    tail->tracks[snapshot] = (struct track){.next = next, .active = next.frame < INT64_MAX};

    const int64_t bytes = snapshot_piece_points(own, 0) * own->component_count * own->value_bytes;
    if (bytes <= tail->value_capacity)
        return true;
    free(tail->values);
    tail->values = malloc((size_t)bytes);
    tail->value_capacity = tail->values ? bytes : 0;
    return tail->values || error_no_memory(error);
}

// NULL if no piece is due before the rival's first sample.
static struct track *earliest(struct snapshot_tail *tail, const struct record *rival) {
    struct track *first = NULL;
    int64_t run = rival ? rival->run : INT64_MAX, step = rival ? rival->first_step : 0;
    for (int64_t s = 0; s < tail->description->snapshot_count; s++) {
        const struct record_snapshot *snapshot = &tail->description->snapshots[s];
        struct track *track = &tail->tracks[s];
        const int64_t own_step = size_mul(track->next.frame, snapshot->every);
        if (track->active && (snapshot->run < run || (snapshot->run == run && own_step < step))) {
            first = track;
            run = snapshot->run;
            step = own_step;
        }
    }
    return first;
}

static enum record_status read_exported(const struct snapshot_tail *tail, struct track *track,
                                        struct error *error) {
    const struct record_snapshot *snapshot = &tail->description->snapshots[track->next.snapshot];
    if (!track->exported &&
        !result_file_locate(tail->folder, snapshot, track->offsets, &track->frames, error))
        return RECORD_FAILED;
    track->exported = true;
    track->active = track->next.frame < track->frames;
    if (!track->active)
        return RECORD_NONE;

    struct checked_file *file = checked_file_open(tail->folder, error);
    bool ok = file != NULL;
    const int64_t size = snapshot_piece_points(snapshot, track->next.piece) * snapshot->value_bytes;
    const int64_t first =
        track->next.frame * snapshot_points(snapshot) + track->next.piece * SNAPSHOT_PIECE_POINTS;
    for (int c = 0; ok && c < snapshot->component_count; c++)
        ok = checked_file_read(file, size_add(track->offsets[c], first * snapshot->value_bytes),
                               size, tail->values + c * size, error);
    checked_file_close(file);
    return ok ? RECORD_FOUND : RECORD_FAILED;
}

static enum record_status read_logged(const struct snapshot_tail *tail,
                                      const struct snapshot_reader *reader,
                                      enum record_log_state state, struct track *track,
                                      struct error *error) {
    const struct record_snapshot *snapshot = reader->snapshot;
    if (track->next.frame >= reader->frames) {
        track->active = state == RECORD_LOG_GROWING && !reader->sealed;
        return RECORD_NONE;
    }
    const int64_t size = snapshot_piece_points(snapshot, track->next.piece) * snapshot->value_bytes;
    enum record_status status = RECORD_FOUND;
    for (int c = 0; status == RECORD_FOUND && c < snapshot->component_count; c++)
        status =
            snapshot_reader_read(reader, state, track->next, c, tail->values + c * size, error);
    return status;
}

// With RECORD_NONE, the track stays active only if the piece may yet come.
static enum record_status read_piece(const struct snapshot_tail *tail, enum record_log_state state,
                                     struct track *track, struct error *error) {
    if (track->exported || state == RECORD_LOG_SEALED)
        return read_exported(tail, track, error);
    struct snapshot_reader reader;
    enum record_status status =
        snapshot_reader_open(&reader, tail->folder, tail->description, track->next.snapshot, error);
    if (snapshot_is_exported(tail->folder, state, status))
        status = read_exported(tail, track, error);
    else if (status != RECORD_FAILED)
        status = read_logged(tail, &reader, state, track, error);
    snapshot_reader_close(&reader);
    return status;
}

enum record_status snapshot_tail_next(struct snapshot_tail *tail, enum record_log_state state,
                                      const struct record *rival, struct snapshot_piece *piece,
                                      struct error *error) {
    for (struct track *track; (track = earliest(tail, rival));) {
        const enum record_status status = read_piece(tail, state, track, error);
        if (status == RECORD_FOUND) {
            *piece = (struct snapshot_piece){track->next, tail->values};
            snapshot_advance(&tail->description->snapshots[track->next.snapshot], &track->next);
        }
        if (status != RECORD_NONE || track->active)
            return status;
    }
    return RECORD_NONE;
}
