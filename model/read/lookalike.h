// Characters that word processors and web pages put in place of plain ones, or that do not show.
#ifndef FDTD_MODEL_READ_LOOKALIKE_H
#define FDTD_MODEL_READ_LOOKALIKE_H

#include <stdbool.h>
#include <stddef.h>

struct lookalike {
    unsigned first, last; // code points
    const char *name;     // as in "it holds ..."
    const char *cure;
    bool is_quote;
};

// The one with which UTF-8 text starts, or NULL. Sets `bytes` to its length.
const struct lookalike *lookalike_at(const char *text, size_t length, size_t *bytes);

// The first one in UTF-8 text, or NULL.
const struct lookalike *lookalike_in(const char *text, size_t length);

#endif
