// The job's "objects". A shape is one file that defines a shape_type, and a row in object.c.
//
// The rasteriser asks a shape two things. It halves blocks of cells until `cover` says that they
// are inside or outside, so a shape costs time only near its surface. In the cells that remain, it
// asks where short lines along the axes pass through the shape. Both are called from many threads.
#ifndef FDTD_MODEL_SHAPES_OBJECT_H
#define FDTD_MODEL_SHAPES_OBJECT_H

#include "model/read/node.h"
#include "model/shapes/trace.h"

// An upload's id is this, and then 64 hex digits, which are its name in job.files_folder.
#define FILE_ID_PREFIX "sha256:"

// Coordinates along one axis, in rising order and without repeats.
struct planes {
    double *at;
    int64_t count, capacity;
};

struct object {
    const struct shape_type *shape;
    const char *name; // NULL if it has none
    const char *file; // the id of the upload that it names; NULL if it names none
    int32_t material; // of voxels: pec only if they have no other
    // All its materials. Only voxels have more than one.
    int32_t *materials;
    int64_t material_count;
    // After any rotation. A flat face along an axis is averaged exactly only if it is on them.
    struct box bounds;
    // Where it has a face, a sheet or a straight edge at right angles to each axis: the places for
    // grid lines. They may lie outside the domain. A curved or slanted shape has none.
    struct planes planes[3];
    void *details; // the shape's own
};

enum cover { COVER_NONE, COVER_PART, COVER_ALL };

// The centre line of a long, round shape.
struct wire {
    double from[3], to[3];
    double radius;
};

struct shape_type {
    const char *const *keys;
    size_t details_size;
    // Fills in the details and the bounds.
    bool (*read)(const struct node *node, struct object *object);
    // The region meets the bounds. COVER_PART is always safe, and right if they only touch.
    enum cover (*cover)(const struct object *object, const struct box *region);
    // Paints each stretch of trace->ray that is inside. The ray meets the bounds.
    void (*trace)(const struct object *object, struct trace *trace);
    // The surface's area, which may be an estimate.
    double (*area)(const struct object *object);
    // Optional. If it gives a wire, that stays an unbroken chain of edges when made of pec.
    bool (*wire)(const struct object *object, struct wire *wire);
};

extern const struct shape_type box_shape, sphere_shape, cylinder_shape;

// Of the grid this needs only each axis's ends and slack, and whether it is invariant, so the lines
// may be chosen afterwards.
bool read_objects(const struct node *node);
void free_objects(struct job *job);

// For warnings: `object 3 ("lid")` and "/objects/3".
struct object_label {
    char name[LIMIT_NAME_BYTES + 40];
    char path[32];
};
struct object_label object_label(const struct job *job, int64_t index);

// Why an object can have no effect, to follow its label in a sentence; otherwise NULL.
const char *object_void_reason(const struct object *object, const struct grid *grid);

// The axes along which a pec object is thinner than a cell, and so collapses onto the grid line
// nearest to its centre. Returns their count: 1 for a sheet, 2 for a wire, never 3.
int object_thin_axes(const struct object *object, const struct grid *grid, bool thin[3]);

// The narrowest cell across a wire at a point. A wire that is thinner is only a chain of edges.
double wire_cell_width(const struct wire *wire, const struct grid *grid, const double point[3]);

#endif
