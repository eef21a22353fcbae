// Finds the word that a misspelt one was meant to be, if any is near enough.
#ifndef FDTD_MODEL_READ_SPELLING_H
#define FDTD_MODEL_READ_SPELLING_H

#include "common/limit_table.h"

#include <stdbool.h>

struct spelling {
    const char *given;
    bool of_keys;        // which may be short for what was given, as "eps" is for "epsilon"
    bool of_names;       // of which there are many short ones: "pvc" is no slip for "pec"
    const char *nearest; // NULL until a near miss is offered
    int distance;        // in edits, whatever the letter case
    char offered[320];   // the first words offered, for a message
};

void spelling_offer(struct spelling *spelling, const char *word);

// Ends a sentence: with the question "did you mean ...?" after a near miss, or else a full stop.
struct hint {
    char text[LIMIT_NAME_BYTES + 80];
};
struct hint spelling_hint(const struct spelling *spelling);

#endif
