// A record log, and from the first fragment's magic on a snapshot's log: streamed, read as results,
// exported and recovered. An input that starts with a line of JSON has that as its description, and
// gets its checksums mended, so that what lies behind them is tried too.
#include "api/formats/results.h"
#include "api/formats/stream.h"
#include "common/buffer.h"
#include "storage/records/frame.h"
#include "storage/records/snapshot_log.h"
#include "storage/records/snapshot_writer.h"
#include "storage/records/writer.h"
#include "storage/results/writer.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

#define BAD_LOG "damaged_log newer_format"

enum { MOST_MONITORS = 4, MOST_READS = 8 };

static void mend_frames(char *bytes, size_t size) {
    for (struct frame frame; size >= sizeof frame;) {
        memcpy(&frame, bytes, sizeof frame);
        if (frame.payload_bytes <= size - sizeof frame)
            frame.payload_checksum = frame_payload_checksum(&frame, bytes + sizeof frame);
        frame.checksum = frame_checksum(&frame);
        memcpy(bytes, &frame, sizeof frame);
        const size_t length =
            (size_t)size_min((int64_t)sizeof frame + frame.payload_bytes, (int64_t)size);
        bytes += length;
        size -= length;
    }
}

static void mend_fragments(const struct record_snapshot *snapshot, char *bytes, int64_t size) {
    for (int64_t number = 0; fragment_offset(snapshot, number + 1) <= size; number++) {
        char *head = bytes + fragment_offset(snapshot, number);
        const uint64_t checksum = snapshot_checksum(head + sizeof(struct fragment_head),
                                                    fragment_value_bytes(snapshot, number));
        memcpy(head + offsetof(struct fragment_head, checksum), &checksum, sizeof checksum);
    }
}

// Gives how much of the input it has taken.
static size_t frame_description(struct buffer *log, const char *bytes, size_t size) {
    const char *newline = size > 0 && bytes[0] == '{' ? memchr(bytes, '\n', size) : NULL;
    if (!newline)
        return 0;
    const size_t length = (size_t)(newline + 1 - bytes), padding = -length % sizeof(double);
    const struct frame frame = {FRAME_MAGIC, FRAME_VERSION, FRAME_DESCRIPTION,
                                .payload_bytes = (uint32_t)(length + padding)};
    buffer_append(log, &frame, sizeof frame);
    buffer_append(log, bytes, length);
    buffer_append(log, "        ", padding);
    return length;
}

// NULL unless the log has a sound one.
static struct record_description *logged_description(void) {
    struct error error;
    struct record_reader *reader = record_reader_open(scratch_folder(), &error);
    require(reader);
    const struct record_description *logged;
    if (record_reader_describe(reader, RECORD_LOG_STOPPED, &logged, &error) == RECORD_FAILED)
        require_refusal(&error, BAD_LOG);
    struct record_description *copy = logged ? record_description_copy(logged, &error) : NULL;
    record_reader_close(reader);
    return copy;
}

static struct record_description *write_logs(const char *bytes, size_t size) {
    struct buffer both = buffer_create(size + 2 * sizeof(struct frame));
    const size_t taken = frame_description(&both, bytes, size);
    buffer_append(&both, bytes + taken, size - taken);
    const char *magic = memmem(both.data, both.length, &(uint32_t){FRAGMENT_MAGIC}, 4);
    const size_t split = magic ? (size_t)(magic - both.data) : both.length;
    if (taken)
        mend_frames(both.data, split);
    scratch_clear();
    scratch_write(RECORD_LOG_NAME, both.data, split);
    struct record_description *description = logged_description();
    if (taken && description && description->snapshot_count > 0)
        mend_fragments(description->snapshots, both.data + split, (int64_t)(both.length - split));
    if (magic)
        scratch_write("snapshot-0.log", magic, both.length - split);
    buffer_free(&both);
    return description;
}

// Takes over the producer, or else looks at why there is none.
static bool drain(struct producer *producer, struct error *error) {
    enum producer_status status = producer ? PRODUCER_MORE : PRODUCER_FAILED;
    for (int reads = 0; status == PRODUCER_MORE && reads < MOST_READS; reads++) {
        char bytes[1 << 14];
        size_t length;
        status = producer_read(producer, bytes, sizeof bytes, &length, error);
    }
    if (status == PRODUCER_FAILED)
        require_refusal(error, BAD_LOG " not_supported unknown_monitor too_large");
    producer_free(producer);
    return status != PRODUCER_FAILED;
}

static bool stream(const struct record_description *description, const char *const *names,
                   size_t count, const char *format, const char *end_state) {
    const struct stream_request request = {.job = 1,
                                           .folder = scratch_folder(),
                                           .description = description,
                                           .format = format,
                                           .from = "1",
                                           .monitors = names,
                                           .monitor_count = count};
    struct error error;
    struct producer *producer = stream_open(&request, &error);
    json_t *end = json_pack("{ss}", "state", end_state);
    require(!producer || !end_state || stream_end(producer, end));
    json_decref(end);
    return drain(producer, &error);
}

static bool read_result(const char *name, const char *format, enum record_log_state state) {
    const struct results_job job = {.folder = scratch_folder(), .state = state};
    struct error error;
    return drain(results_open(&job, name, &(struct results_query){.format = format}, &error),
                 &error);
}

static bool read_monitors(const struct record_description *description) {
    const char *names[2 * MOST_MONITORS];
    size_t count = 0;
    for (int64_t m = 0; m < size_min(description->monitor_count, MOST_MONITORS); m++)
        names[count++] = description->monitors[m].name;
    for (int64_t s = 0; s < size_min(description->snapshot_count, MOST_MONITORS); s++)
        names[count++] = description->snapshots[s].name;
    bool ok = stream(description, names, count, "ndjson", NULL);
    ok &= stream(description, names, count, "csv", "failed");
    ok &= stream(description, names, count, "binary", "cancelled");
    for (size_t i = 0; i < count; i++) {
        ok &= read_result(names[i], "json", RECORD_LOG_GROWING);
        ok &= read_result(names[i], "csv", RECORD_LOG_STOPPED);
        ok &= read_result(names[i], "npy", RECORD_LOG_STOPPED);
    }
    return ok;
}

static bool export(const struct record_description *description) {
    static const atomic_bool never;
    struct error error;
    struct result_writer *writer = result_writer_open(scratch_folder(), "{}", 2, &error);
    require(writer);
    const bool ok = result_writer_add_probes(writer, &error) &&
                    result_writer_add_snapshots(writer, description, &never, &error);
    if (!ok)
        require_refusal(&error, BAD_LOG " not_supported io_error"); // HDF5 takes not every name
    result_writer_close(writer);
    return ok;
}

// What a writer keeps of a log must then read without a fault.
static void recover(const struct record_description *description) {
    struct error error;
    struct record_writer *records = record_writer_open(scratch_folder(), description, &error);
    struct snapshot_writer *snapshots =
        records ? snapshot_writer_open(scratch_folder(), description, &error) : NULL;
    if (snapshots)
        require(stream(description, NULL, 0, "binary", "failed"));
    else
        require_refusal(&error, "newer_format");
    snapshot_writer_close(snapshots);
    record_writer_close(records);
}

bool fuzz_log(const char *bytes, size_t size) {
    struct record_description *description = write_logs(bytes, size);
    if (!description)
        return false;
    bool ok = read_monitors(description);
    ok &= export(description);
    recover(description);
    free(description);
    return ok;
}
