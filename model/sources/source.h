// The job's "sources". A kind of source is one file that defines a source_type, and a row in
// source.c.
#ifndef FDTD_MODEL_SOURCES_SOURCE_H
#define FDTD_MODEL_SOURCES_SOURCE_H

#include "kernels/sizes.h"
#include "model/sources/waveform.h"

struct assembly;

struct source {
    const struct source_type *type;
    char path[24]; // its JSON Pointer
    double amplitude;
    struct waveform waveform;
    void *details; // the type's own
};

struct source_type {
    const char *const *keys;
    size_t details_size;
    bool (*read)(const struct node *node, struct source *source);
    // Adds its drives and signals to the plan's counts, without expanding them.
    void (*count)(const struct source *source, struct problem_shape *shape);
    // Adds them to the problem, whose cells already have their classes.
    bool (*assemble)(const struct source *source, struct assembly *assembly);
};

extern const struct source_type dipole_source;

bool read_sources(const struct node *node);
void free_sources(struct job *job);

#endif
