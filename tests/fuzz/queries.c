// A path with its query, and on a second line a Range header, sent to a daemon that has the jobs
// of a stored state folder. A "!" at the end of the first line becomes a cursor's check digits.
#include "common/checked.h"
#include "tests/fuzz/daemon.h"
#include "tests/fuzz/harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// libmicrohttpd itself refuses a request with many hundreds of parameters.
enum { LINE_BYTES = 400 };

static void start(void) {
    static const char devices[] =
        "{\"type\": \"devices\", \"devices\": [{\"id\": \"cpu\", "
        "\"backend\": \"cpu\", \"cores\": 1, \"memory_bytes\": 1000000}]}";
    struct error error;
    scratch_copy_folder(TESTS "/daemon/stored/0.1.0/state", "state");
    require(daemon_start(devices, strlen(devices), &error) && atexit(daemon_stop) == 0);
    // It is queued, so its stream would never end.
    require(daemon_request("POST /v1/jobs/3/cancel HTTP/1.0\r\n\r\n").status / 100 == 2);
}

// Copies bytes up to one that would end this part of a request, and moves on past that.
static void take_part(const char **bytes, const char *end, char least, char part[LINE_BYTES]) {
    size_t length = 0;
    for (; *bytes < end && (unsigned char)**bytes >= least; ++*bytes)
        if (length + 1 < LINE_BYTES)
            part[length++] = **bytes;
    part[length] = '\0';
    *bytes += *bytes < end;
}

static void complete_cursor(char *path, char check[16]) {
    const char *cursor = strstr(path, "cursor="), *id = strstr(path, "jobs/");
    if (!cursor || !id || path[strlen(path) - 1] != '!')
        return;
    path[strlen(path) - 1] = '\0';
    cursor += strlen("cursor=");
    const int64_t job = strtoll(id + strlen("jobs/"), NULL, 10);
    const uLong sum = crc32(crc32(0, (const Bytef *)&job, sizeof job), (const Bytef *)cursor,
                            (uInt)strlen(cursor));
    (void)snprintf(check, 16, "-%08" PRIx32, (uint32_t)sum);
}

static void check_part_of_file(const struct answer *answer) {
    char *text = strstr(answer->head, "Content-Range: bytes ");
    require(text);
    const int64_t first = strtoll(text + strlen("Content-Range: bytes "), &text, 10);
    const int64_t last = strtoll(text + 1, &text, 10), size = strtoll(text + 1, NULL, 10);
    require(0 <= first && first <= last && last < size);
    require((int64_t)answer->body_length == last - first + 1);
}

bool fuzz_query(const char *bytes, size_t size) {
    static bool started;
    if (!started)
        start();
    started = true;
    char path[LINE_BYTES], range[LINE_BYTES], check[16] = "";
    const char *end = bytes + size;
    take_part(&bytes, end, '!', path);
    take_part(&bytes, end, ' ', range);
    complete_cursor(path, check);
    const struct answer answer =
        daemon_request("GET /%s%s HTTP/1.0\r\nRange: %s\r\n\r\n", path, check, range);
    require(answer.status < 500);
    if (answer.status == 206)
        check_part_of_file(&answer);
    if (answer.status >= 400 || strstr(answer.head, "application/json"))
        require_json(json_loadb(answer.body, answer.body_length, 0, NULL));
    return answer.status < 400;
}
