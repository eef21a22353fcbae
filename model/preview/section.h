// What the rasteriser puts on one grid plane: the materials of its cells, and the edges of metal.
// Memory and work go with the size of the picture, not with that of the grid.
#ifndef FDTD_MODEL_PREVIEW_SECTION_H
#define FDTD_MODEL_PREVIEW_SECTION_H

#include "model/preview/plane.h"

// A cell's edges that start at its low corner: along the plane's two axes, and through the plane.
enum { METAL_ALONG_U = 1, METAL_ALONG_V = 2, METAL_THROUGH = 4 };

// One cell; or several that are too small to be told apart, with the materials of the middle one
// and the metal of all.
struct patch {
    int32_t materials[2]; // the two that fill most of it
    float second_share;   // of those two together
    float metal_share;    // of all of it
    unsigned metal;
};

// The patches along one of the plane's axes. A last one of no width holds the edges on the far
// face.
struct strips {
    int64_t count;
    int64_t *first; // count + 1 lines of the grid
    double *at;     // their coordinates
};

struct section {
    struct strips strips[2];
    struct patch *patches; // [v][u]
    bool coarsened;        // the objects are too intricate for a patch to each pixel
};

// The ends of an axis, with its CPML. Those of an invariant axis are 0 and 1.
void section_span(const struct grid_axis *axis, double span[2]);

// The size of the files that section_make holds in memory.
int64_t section_mesh_bytes(const struct job *job);

// `pixels` is the most patches that are of use along each axis. The section needs section_free even
// after a failure.
bool section_make(struct section *section, const struct plan *plan, const struct plane *plane,
                  const int pixels[2], struct error *error);
void section_free(struct section *section);

static inline struct patch *section_patch(const struct section *section, int64_t u, int64_t v) {
    return &section->patches[v * section->strips[0].count + u];
}

// Whether metal runs all round a patch.
bool section_is_metal(const struct section *section, int64_t u, int64_t v);

#endif
