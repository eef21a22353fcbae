// The place in a document that a JSON Pointer names (RFC 6901).
#ifndef FDTD_MODEL_READ_PLACE_H
#define FDTD_MODEL_READ_PLACE_H

#include <jansson.h>

// How much of a pointer leads somewhere: all of it if a value can be put there, which is also so
// for a last key that its object lacks.
size_t place_found_length(const json_t *document, const char *pointer);

// A document with this value, which it takes over, at such a place. It shares all that lies off the
// way there with the original. NULL if memory is short.
json_t *place_replace(json_t *document, const char *pointer, json_t *value);

#endif
