// From the bytes of a file, as editors save them, to JSON.
#ifndef FDTD_MODEL_READ_TEXT_H
#define FDTD_MODEL_READ_TEXT_H

#include "common/error.h"

#include <jansson.h>

// Every number in the result is a real.
json_t *parse_document(const char *text, size_t length, struct error *error);

#endif
