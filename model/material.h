// The job's "materials".
#ifndef FDTD_MODEL_MATERIAL_H
#define FDTD_MODEL_MATERIAL_H

#include "model/read/node.h"

// The built-in materials come first.
enum { MATERIAL_VACUUM, MATERIAL_PEC, BUILT_IN_MATERIALS };

// E and H obey the same equation, so both are described alike, by the component that feels them.
struct material {
    const char *name;
    double relative[COMPONENTS]; // eps for E, mu for H
    double loss[COMPONENTS];     // sigma / eps0 for E, sigma_m / mu0 for H: per second
    bool used;                   // by the background or an object
};

bool read_materials(const struct node *node);

// Looks a material up by its name, and marks it as used.
bool read_material_name(const struct node *node, int32_t *material);

bool material_is_magnetic(const struct material *material);

// The refractive index of its slowest wave at a frequency. It is 0 for pec and for a good
// conductor, which mirror a wave and do not carry it.
double material_index(const struct material *material, double frequency);

#endif
