// The one error type. A function that can fail returns false (or NULL) and fills in a struct error.
#ifndef FDTD_COMMON_ERROR_H
#define FDTD_COMMON_ERROR_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Also holds a warning. Text that is too long is cut between characters.
struct error {
    char code[32];     // stable and snake_case: programs switch on it
    char path[256];    // a JSON Pointer into the job, or empty
    char message[768]; // what is wrong, where, and the cure
};

void error_format(struct error *error, const char *code, const char *path, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Both are false, so that a caller can `return error_set(...)`.
#define error_set(error, code, ...) (error_format(error, code, "", __VA_ARGS__), false)
#define error_at(error, code, path, ...) (error_format(error, code, path, __VA_ARGS__), false)

#define error_no_memory(error) error_set(error, "out_of_memory", "the host is out of memory")

#ifdef __cplusplus
}
#endif
#endif
