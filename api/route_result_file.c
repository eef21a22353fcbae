// GET /v1/jobs/ID/results.h5, whole or one range of it.
#include "api/formats/sweep.h"
#include "api/query.h"
#include "api/routes.h"
#include "common/checked.h"
#include "common/files.h"
#include "storage/results/result.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

struct result_file {
    int fd; // -1 unless it is ours to close
    struct stat status;
    int64_t point; // or NO_POINT
};

struct range {
    int64_t first, end; // `end` is the first byte left out
};

// "bytes=A-B", "bytes=A-" or "bytes=-N". False for anything else, such as several ranges: HTTP
// lets a server answer those with the whole.
static bool read_range(const char *text, int64_t size, struct range *range) {
    static const char unit[] = "bytes=";
    if (!text || strncasecmp(text, unit, strlen(unit)) != 0)
        return false;
    text += strlen(unit);
    int64_t first = 0;
    int64_t last = INT64_MAX;
    const bool is_suffix = *text == '-';
    if (!is_suffix)
        text = read_digits(text, &first);
    if (!text || *text++ != '-')
        return false;
    if (is_suffix || *text)
        text = read_digits(text, &last);
    if (!text || *text || last < first)
        return false;
    *range = is_suffix ? (struct range){size - size_min(last, size), size}
                       : (struct range){first, size_min(size_add(last, 1), size)};
    return true;
}

static void free_file(void *extra) {
    struct result_file *file = extra;
    if (file->fd >= 0)
        close(file->fd);
    free(file);
}

static bool find_folder(struct request *request, int64_t point, char folder[PATH_MAX]) {
    char job[PATH_MAX];
    service_job_folder(request->hub->service, request->job_id, point == NO_POINT ? folder : job);
    if (point == NO_POINT)
        return true;
    if (request->job.state != JOB_SUCCEEDED && !point_is_finished(job, point))
        return error_set(&request->error, "no_result_file",
                         "only a finished point has a result file, and point %" PRId64 " is not; "
                         "its samples so far are under /v1/jobs/%" PRId64 "/results?point=%" PRId64,
                         point, request->job_id, point);
    return point_folder(folder, job, point, &request->error);
}

static bool open_file(struct request *request) {
    struct result_file *file = request->extra;
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (!find_folder(request, file->point, folder) ||
        !file_path(path, folder, RESULT_FILE_NAME, &request->error))
        return false;
    file->fd = open(path, O_RDONLY | O_CLOEXEC);
    return (file->fd >= 0 && fstat(file->fd, &file->status) == 0) ||
           file_error(&request->error, "read", path);
}

static void send_file(struct request *request) {
    struct result_file *file = request->extra;
    const int64_t size = file->status.st_size;
    char point[32] = "", tag[112];
    if (file->point != NO_POINT)
        (void)snprintf(point, sizeof point, "-point-%" PRId64, file->point);
    // A point's file is there before its job ends, and stays the same.
    (void)snprintf(tag, sizeof tag, "\"%" PRId64 "%s-%" PRId64 "-%" PRId64 "\"", request->job_id,
                   point, *point ? (int64_t)file->status.st_mtime : request->job.ended, size);
    const char *condition = request_header(request, MHD_HTTP_HEADER_IF_RANGE);
    struct range range = {0, size};
    const bool partial = (!condition || strcmp(condition, tag) == 0) &&
                         read_range(request_header(request, MHD_HTTP_HEADER_RANGE), size, &range);
    if (partial && range.first >= range.end) {
        respond_failure(request, "bad_range", "the range lies outside the file's %" PRId64 " bytes",
                        size);
        respond_header(request, MHD_HTTP_HEADER_CONTENT_RANGE, "bytes */%" PRId64, size);
        return;
    }
    struct MHD_Response *response = MHD_create_response_from_fd_at_offset64(
        (uint64_t)(range.end - range.first), file->fd, (uint64_t)range.first);
    if (response)
        file->fd = -1;
    respond(request, partial ? MHD_HTTP_PARTIAL_CONTENT : MHD_HTTP_OK, response,
            "application/x-hdf5");
    respond_header(request, MHD_HTTP_HEADER_ACCEPT_RANGES, "bytes");
    respond_header(request, MHD_HTTP_HEADER_ETAG, "%s", tag);
    respond_header(request, MHD_HTTP_HEADER_CONTENT_DISPOSITION,
                   "attachment; filename=\"job-%" PRId64 "%s.h5\"", request->job_id, point);
    if (partial)
        respond_header(request, MHD_HTTP_HEADER_CONTENT_RANGE,
                       "bytes %" PRId64 "-%" PRId64 "/%" PRId64, range.first, range.end - 1, size);
}

void get_result_file(struct request *request) {
    int64_t point;
    if (!sweep_choose_point(request->job.parts[JOB_PLAN], query_text(request, "point"), &point,
                            &request->error)) {
        respond_error(request, &request->error);
        return;
    }
    if (point == NO_POINT && request->job.state != JOB_SUCCEEDED) {
        respond_failure(request, "no_result_file",
                        "only a job that has succeeded has a result file, and the state of job "
                        "%" PRId64 " is %s; its samples so far are under /v1/jobs/%" PRId64
                        "/results",
                        request->job_id, job_state_name(request->job.state), request->job_id);
        return;
    }
    struct result_file *file = request_extra(request, sizeof *file, free_file);
    if (!file)
        return;
    file->fd = -1;
    file->point = point;
    request_defer(request, LANE_FILES, open_file, send_file);
}
