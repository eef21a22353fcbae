// What the fuzz targets share. A target takes any bytes, and aborts if a parser breaks a promise.
#ifndef FDTD_TESTS_FUZZ_HARNESS_H
#define FDTD_TESTS_FUZZ_HARNESS_H

#include "common/files.h"

#include <jansson.h>

// Each is true if the parser took the input as sound, as it must take every seed.
bool fuzz_job(const char *bytes, size_t size);
bool fuzz_preview(const char *bytes, size_t size);
bool fuzz_stl(const char *bytes, size_t size);
bool fuzz_npy(const char *bytes, size_t size);
bool fuzz_query(const char *bytes, size_t size);
bool fuzz_log(const char *bytes, size_t size);
bool fuzz_checkpoint(const char *bytes, size_t size);
bool fuzz_to_worker(const char *bytes, size_t size);
bool fuzz_from_worker(const char *bytes, size_t size);

struct target {
    const char *name;
    bool (*run)(const char *bytes, size_t size);
    bool has_json; // some lines of its input are JSON
};

// Aborts if there is none.
const struct target *target_named(const char *name);

_Noreturn void broken_promise(const char *file, int line, const char *condition);
#define require(condition) ((condition) ? (void)0 : broken_promise(__FILE__, __LINE__, #condition))

// Requires that the JSON exists, and releases it.
#define require_json(json) require(release_json(json))
bool release_json(json_t *json);

// Requires an error that can be sent as JSON, with one of the codes, which spaces part.
void require_refusal(const struct error *error, const char *codes);

// A folder of this process's own. It is removed at exit.
const char *scratch_folder(void);
void scratch_clear(void);
// Each version of a file gets a time of its own.
void scratch_write(const char *name, const void *bytes, size_t size);
void scratch_copy_folder(const char *from, const char *name);

// For free(). It has no byte to spare, so that ASan sees a read past its end.
char *read_whole_file(const char *path, size_t *size);

#endif
