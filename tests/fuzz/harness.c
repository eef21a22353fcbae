#include "tests/fuzz/harness.h"

#include "common/checked.h"
#include "common/error_json.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct target targets[] = {
    {"job", fuzz_job, true},
    {"preview", fuzz_preview, true},
    {"stl", fuzz_stl, false},
    {"npy", fuzz_npy, false},
    {"query", fuzz_query, false},
    {"log", fuzz_log, true},
    {"checkpoint", fuzz_checkpoint, true},
    {"to-worker", fuzz_to_worker, true},
    {"from-worker", fuzz_from_worker, true},
};

const struct target *target_named(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return &targets[i];
    broken_promise(__FILE__, __LINE__, "the name is a target's");
}

void broken_promise(const char *file, int line, const char *condition) {
    (void)fprintf(stderr, "%s:%d: it does not hold that %s\n", file, line, condition);
    abort();
}

bool release_json(json_t *json) {
    const bool exists = json != NULL;
    json_decref(json);
    return exists;
}

static bool is_among(const char *word, const char *words) {
    const size_t length = strlen(word);
    for (; *words; words += strcspn(words, " "), words += *words == ' ')
        if (strcspn(words, " ") == length && strncmp(words, word, length) == 0)
            return true;
    return false;
}

void require_refusal(const struct error *error, const char *codes) {
    if (is_among(error->code, codes) && error->message[0] && release_json(error_to_json(error)))
        return;
    (void)fprintf(stderr, "%s at \"%s\": %s\n", error->code, error->path, error->message);
    broken_promise(__FILE__, __LINE__, "the error is valid text, with an expected code");
}

static char scratch[PATH_MAX];

static void remove_scratch(void) {
    scratch_clear();
    require(rmdir(scratch) == 0);
}

const char *scratch_folder(void) {
    if (!scratch[0]) {
        const char *parent = getenv("TMPDIR");
        struct error error;
        require(file_path(scratch, parent ? parent : P_tmpdir, "fdtd-fuzz-XXXXXX", &error));
        require(mkdtemp(scratch) && atexit(remove_scratch) == 0);
    }
    return scratch;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

void scratch_clear(void) {
    require(nftw(scratch_folder(), remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}

void scratch_write(const char *name, const void *bytes, size_t size) {
    static time_t version;
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = ++version}};
    char path[PATH_MAX];
    struct error error;
    require(file_path(path, scratch_folder(), name, &error));
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    require(fd >= 0 && file_write_at(fd, bytes, size, 0, path, &error));
    require(futimens(fd, times) == 0 && close(fd) == 0);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folder
void scratch_copy_folder(const char *from, const char *name) {
    char source[PATH_MAX], copy[PATH_MAX];
    struct error error;
    require(file_path(copy, scratch_folder(), name, &error) && mkdir(copy, 0700) == 0);
    DIR *folder = opendir(from);
    require(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        struct stat status;
        require(file_path(source, from, entry->d_name, &error) && stat(source, &status) == 0);
        require(file_path(copy, name, entry->d_name, &error));
        if (S_ISDIR(status.st_mode)) {
            scratch_copy_folder(source, copy);
            continue;
        }
        size_t size;
        char *bytes = read_whole_file(source, &size);
        scratch_write(copy, bytes, size);
        free(bytes);
    }
    require(closedir(folder) == 0);
}

char *read_whole_file(const char *path, size_t *size) {
    struct stat status;
    struct error error;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    require(fd >= 0 && fstat(fd, &status) == 0);
    *size = (size_t)status.st_size;
    char *bytes = malloc(*size);
    require(bytes && file_read_at(fd, bytes, *size, 0, path, &error) == status.st_size);
    require(close(fd) == 0);
    return bytes;
}
