#include "storage/points/points.h"

#include "storage/points/checked_json.h"
#include "storage/results/source.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_NAME POINT_INDEX_NAME ".draft"

enum { INDEX_VERSION = 1 };

bool point_folder(char path[PATH_MAX], const char *job_folder, int64_t point, struct error *error) {
    char name[32];
    (void)snprintf(name, sizeof name, POINTS_FOLDER_NAME "/%" PRId64, point);
    return file_path(path, job_folder, name, error);
}

bool point_is_finished(const char *job_folder, int64_t point) {
    char folder[PATH_MAX];
    struct error ignored;
    return point_folder(folder, job_folder, point, &ignored) && result_file_exists(folder);
}

bool point_visit_all(const char *job_folder,
                     bool (*visit)(int64_t point, const char *folder, void *context,
                                   struct error *error),
                     void *context, struct error *error) {
    char path[PATH_MAX], folder[PATH_MAX];
    if (!file_path(path, job_folder, POINTS_FOLDER_NAME, error))
        return false;
    DIR *points = opendir(path);
    if (!points)
        return errno == ENOENT || file_error(error, "read", path);
    bool ok = true;
    for (const struct dirent *item; ok && (errno = 0, item = readdir(points));) {
        char *end;
        const int64_t point = strtoll(item->d_name, &end, 10);
        if (point >= 0 && !*end)
            ok = point_folder(folder, job_folder, point, error) &&
                 visit(point, folder, context, error);
    }
    ok = ok && (errno == 0 || file_error(error, "read", path));
    closedir(points);
    return ok;
}

static bool write_draft(const char *job_folder, const json_t *index, struct error *error) {
    json_t *stored = json_pack("{s:i, s:O}", "format_version", INDEX_VERSION, "index", index);
    const bool written = checked_json_write(job_folder, DRAFT_NAME, stored, error);
    json_decref(stored);
    return written;
}

bool point_index_write(const char *job_folder, const json_t *index, struct error *error) {
    char points[PATH_MAX];
    return file_path(points, job_folder, POINTS_FOLDER_NAME, error) &&
           (mkdir(points, 0777) == 0 || errno == EEXIST || file_error(error, "create", points)) &&
           write_draft(job_folder, index, error) &&
           file_publish(job_folder, DRAFT_NAME, POINT_INDEX_NAME, error);
}

static bool is_whole(json_t *index) {
    json_int_t points, runs;
    json_t *values, *list;
    const char *pointer;
    if (json_unpack(index, "{s:I, s:I, s:o}", "points", &points, "runs", &runs, "values", &values))
        return false;
    json_object_foreach (values, pointer, list)
        if ((json_int_t)json_array_size(list) != points)
            return false;
    return points > 0 && runs > 0 && json_object_size(values) > 0;
}

static bool note_point(int64_t point, const char *folder, void *found, struct error *error) {
    (void)point, (void)folder, (void)error;
    *(bool *)found = true;
    return true;
}

bool point_index_read(const char *job_folder, json_t **index, struct error *error) {
    char path[PATH_MAX];
    *index = NULL;
    json_t *stored;
    bool has_points = false; // They come after the index, so they are looked for before it.
    if (!file_path(path, job_folder, POINT_INDEX_NAME, error) ||
        (point_index_is_gone(job_folder) &&
         !point_visit_all(job_folder, note_point, &has_points, error)) ||
        !checked_json_read(job_folder, POINT_INDEX_NAME, &stored, error))
        return false;
    if (!stored)
        return !has_points || stored_file_is(path, "missing", error);
    const json_int_t version = json_integer_value(json_object_get(stored, "format_version"));
    if (version > INDEX_VERSION)
        error_format(error, "newer_format", "",
                     "%s has format version %lld, and this program knows only %d: upgrade it", path,
                     version, INDEX_VERSION);
    else if (is_whole(json_object_get(stored, "index")))
        *index = json_incref(json_object_get(stored, "index"));
    else
        (void)stored_file_is(path, "damaged", error);
    json_decref(stored);
    return *index != NULL;
}

json_t *point_values(json_t *lists, int64_t point) {
    json_t *values = json_object(), *list;
    const char *pointer;
    json_object_foreach (lists, pointer, list)
        if (json_object_set(values, pointer, json_array_get(list, (size_t)point)) != 0) {
            json_decref(values);
            return NULL;
        }
    return values;
}

bool point_index_remove(const char *job_folder, struct error *error) {
    return file_remove(job_folder, POINT_INDEX_NAME, error);
}

bool point_index_is_gone(const char *job_folder) {
    char path[PATH_MAX];
    struct error too_long;
    return file_path(path, job_folder, POINT_INDEX_NAME, &too_long) && access(path, F_OK) != 0 &&
           errno == ENOENT;
}
