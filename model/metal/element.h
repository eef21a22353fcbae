// One cell of the grid as a resonator: a quarter of each of its twelve edges, and half of each of
// its six faces. The grid's electric and magnetic energies are the sums of those of its elements,
// so no mode of the grid is faster than the fastest mode of any element. For a plain cell that
// bound is Courant's own.
#ifndef FDTD_MODEL_METAL_ELEMENT_H
#define FDTD_MODEL_METAL_ELEMENT_H

#include <stdbool.h>

// Edge 4 a + i + 2 j runs along axis a, on side i of the next axis and side j of the one after.
// Face 2 a + i, which follows the edges, is on side i of axis a.
enum { ELEMENT_EDGES = 12, ELEMENT_FACES = 6, ELEMENT_SAMPLES = ELEMENT_EDGES + ELEMENT_FACES };

struct element {
    double factors[ELEMENT_SAMPLES]; // see record_factor
    // The energy that is added to a field of order one, for each unit that is added to a sample's
    // eps or mu.
    double costs[ELEMENT_SAMPLES];
    unsigned damped;    // a bit for each edge on a conductor, which cannot ring
    double courants[3]; // c dt over the cell's widths
};

// Changes the factors, at the least cost that it can find, until the element is stable. False if it
// was so already.
bool ease_element(struct element *element);

#endif
