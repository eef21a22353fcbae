#include "common/archive.h"

#include "common/limit_table.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_JSON_BYTES = 1 << 20 };

void archive_bytes(struct archive *archive, void *bytes, int64_t size) {
    if (!archive->failed)
        archive->failed = !archive->exchange(archive, bytes, size, &archive->error);
}

static void save_json(struct archive *archive, const json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!text) {
        archive_fail_for_memory(archive);
        return;
    }
    int64_t length = (int64_t)strlen(text);
    (void)archive_expect(archive, length <= MOST_JSON_BYTES, "a description is too long");
    ARCHIVE(archive, length);
    archive_bytes(archive, text, length);
    free(text);
}

static json_t *restore_json(struct archive *archive) {
    int64_t length = 0;
    ARCHIVE(archive, length);
    if (!archive_expect(archive, length > 0 && length <= MOST_JSON_BYTES,
                        "a description has an impossible length"))
        return NULL;
    char *text = malloc((size_t)length);
    if (!text) {
        archive_fail_for_memory(archive);
        return NULL;
    }
    archive_bytes(archive, text, length);
    json_t *value =
        archive->failed ? NULL : json_loadb(text, (size_t)length, JSON_DECODE_ANY, NULL);
    free(text);
    (void)archive_expect(archive, value != NULL, "a description is not JSON");
    return value;
}

void archive_json(struct archive *archive, json_t **value) {
    if (archive->restoring) {
        json_decref(*value);
        *value = restore_json(archive);
    } else {
        save_json(archive, *value);
    }
}

bool archive_expect(struct archive *archive, bool sound, const char *reason) {
    if (!sound && !archive->failed)
        archive->failed = !error_set(&archive->error, "bad_checkpoint", "%s", reason);
    return !archive->failed;
}

void archive_expect_count(struct archive *archive, int64_t count) {
    (void)archive_expect(archive, count >= 0 && count <= LIMIT_STEPS, "a count is impossible");
}

void archive_fail(struct archive *archive, const struct error *error) {
    if (!archive->failed)
        archive->error = *error;
    archive->failed = true;
}

void archive_fail_for_memory(struct archive *archive) {
    if (!archive->failed)
        archive->failed = !error_no_memory(&archive->error);
}

bool archive_check(const struct archive *archive, struct error *error) {
    if (archive->failed)
        *error = archive->error;
    return !archive->failed;
}
