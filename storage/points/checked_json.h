// A JSON object in a file, whose first member is a checksum:
//
//     {"checksum":"0123456789abcdef","format_version":1,...}
//
// It is the XXH3 of the bytes after its comma, seeded with the folder's place. Version 0.1.0 began
// such a file with "format_version", and one that does so is taken unchecked.
#ifndef FDTD_STORAGE_POINTS_CHECKED_JSON_H
#define FDTD_STORAGE_POINTS_CHECKED_JSON_H

#include "common/error.h"

#include <jansson.h>

// It does not sync. A NULL object stands for a lack of memory.
bool checked_json_write(const char *folder, const char *name, const json_t *object,
                        struct error *error);

// Gives NULL if there is no such file. Fails with "damaged_results" or "io_error".
bool checked_json_read(const char *folder, const char *name, json_t **object, struct error *error);

#endif
