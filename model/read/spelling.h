// Finds the word that a misspelt one was meant to be.
#ifndef FDTD_MODEL_READ_SPELLING_H
#define FDTD_MODEL_READ_SPELLING_H

struct spelling {
    const char *given;
    const char *nearest; // NULL until a word is offered
    int distance;        // in edits, whatever the letter case
    char offered[320];   // the first words offered, for a message
};

void spelling_offer(struct spelling *spelling, const char *word);

#endif
