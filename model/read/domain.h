// The job's "grid" and "boundary".
#ifndef FDTD_MODEL_READ_DOMAIN_H
#define FDTD_MODEL_READ_DOMAIN_H

#include "model/read/node.h"

bool read_grid(const struct node *node, struct grid *grid);
bool read_boundary(const struct node *node, struct grid *grid);

// Gives an "auto" grid its lines, and each CPML its layers, once the rest of the job has been read.
bool finish_grid(const struct node *node, struct grid *grid);

#endif
