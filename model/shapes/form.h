// What a metal object is to the grid. That depends on its size in cells.
#ifndef FDTD_MODEL_SHAPES_FORM_H
#define FDTD_MODEL_SHAPES_FORM_H

#include "model/shapes/object.h"

enum form_kind {
    FORM_BODY,  // it cuts cells
    FORM_SHEET, // flat along two axes, and thinner than a cell: it draws a grid plane to itself
    FORM_WIRE,  // thinner than a cell both ways: a chain of edges
    FORM_SPECK, // all of it is nearest to one node, so it has no effect
};

struct form {
    enum form_kind kind;
    int normal;       // of a sheet
    struct wire wire; // its radius is that of the round wire which acts alike
    bool has_core;    // a body so slim that it needs that wire too, to hold together
};

struct form metal_form(const struct object *object);

// A slanted wire is a staircase, along which its wave must outrun light. This is the longest time
// step that allows that, times c; it is infinite for any other form.
double wire_step_limit(const struct form *form, const struct grid *grid);

#endif
