// Where a line along an axis passes through bodies and sheets of metal. Each stretch of it that
// lies in metal is a chord. Metal includes its surface, so a line that runs along one is in it.
#ifndef FDTD_MODEL_METAL_CHORDS_H
#define FDTD_MODEL_METAL_CHORDS_H

#include "model/raster/scene.h"

enum metal_cover { METAL_NOWHERE, METAL_IN_PART, METAL_THROUGHOUT };

// Tells whether bodies or sheets cut a block of cells. `stack` gets the layers that its sites need,
// right after those of the wider stack, and as much room again is used after them.
enum metal_cover narrow_to_metal(const struct scene *scene, const struct stack *wider,
                                 const int64_t first[3], const int64_t last[3], struct trace *trace,
                                 struct stack *stack);

// The surroundings of one node of the grid, as a thread looks at them.
struct site {
    const struct scene *scene;
    const struct stack *stack; // of all within SCENE_MARGIN cells
    struct trace *trace;
    int64_t node[3];     // as the grid counts its lines
    double lines[3][2];  // the node's, and the next one
    double widths[3][2]; // of the cells below and above the node; 0 on an invariant axis
    // Where the sheets on the node's planes really lie, or else the lines. Sheets that were drawn
    // to meet still do there.
    double heights[3][2];
    bool has_sheets[3]; // at right angles to each axis
    bool has_faces[3];  // likewise, on which a line could run
};

// The cell is numbered as the problem stores it.
void site_locate(struct site *site, const int64_t cell[3]);

// Along each other axis, a line lies on one of the site's two grid planes, or anywhere between.
enum { OFF_PLANE = -1 };
struct line {
    int axis;
    int planes[3];     // 0, 1 or OFF_PLANE
    double point[3];   // counts only off a plane
    bool meets_sheets; // those that it passes through; it always has those that it lies in
};

// It is infinitely far if the metal goes on out of sight.
struct chord_end {
    double at;
    double normal[3];
    int32_t layer;
};

struct chord {
    struct chord_end ends[2];
    bool is_film; // two faces of metal so close that a face of the grid could reach through both
};

enum { MOST_CHORDS = 24 };
struct chords {
    int count;
    struct chord items[MOST_CHORDS]; // in rising order; the last takes in any beyond the limit
    // The layers of the sheets that it passes through on the site's two planes, the lowest and the
    // highest on each, or -1.
    int32_t sheets[2][2];
};

// Looks from two cells below the site's node to three above it.
void find_chords(const struct site *site, const struct line *line, struct chords *chords);

// The chord that holds a coordinate, or NULL.
const struct chord *chord_at(const struct chords *chords, double x, double slack);

// The material at a point, where any metal is taken away. The axis is not invariant.
int32_t site_material(const struct site *site, int axis, const double point[3]);

// How far a face of a cell at the site can reach along a normal.
double site_face_depth(const struct site *site, const double normal[3], int side);

static inline double site_slack(const struct site *site, int axis) {
    return site->scene->job->grid.axes[axis].slack;
}

static inline bool is_along(const double normal[3], int axis) {
    return fabs(normal[axis]) > 1 - 1e-9;
}

#endif
