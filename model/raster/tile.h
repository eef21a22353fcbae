// Rasterises one tile of the grid, with a numbering of classes that is the tile's own.
#ifndef FDTD_MODEL_RASTER_TILE_H
#define FDTD_MODEL_RASTER_TILE_H

#include "model/key_table.h"
#include "model/raster/blend.h"

struct block {
    int64_t first[3], last[3];
};

// One thread's working memory.
struct painter {
    const struct scene *scene;
    uint32_t *class_of;
    struct key_table *classes; // of the tile in hand
    struct blender blender;
    int32_t *stacks; // a stack for each depth of halving
    uint32_t *key;
};

// The painter needs painter_free even after a failure.
bool painter_init(struct painter *painter, const struct scene *scene, uint32_t *class_of);
void painter_free(struct painter *painter);

// Class 0 is the background's, and its cells are not written. False if memory is short.
bool paint_tile(struct painter *painter, const struct block *tile, struct key_table *classes);

#endif
