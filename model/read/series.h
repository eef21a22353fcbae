// Frequencies or angles: a list, or {"from", "to", "count"} with both ends included. A range is
// never expanded, so a series takes no memory of its own.
#ifndef FDTD_MODEL_READ_SERIES_H
#define FDTD_MODEL_READ_SERIES_H

#include "model/read/node.h"

struct series {
    int64_t count;
    double lowest, highest; // of series_at
    const json_t *list;     // in the job's document; NULL for a range
    double from, to;
    double dividend; // if it is not 0, each value is this divided by the number given
};

bool read_series(const struct node *node, enum sign sign, int64_t limit, struct series *series);

// A monitor's "frequencies", or its "wavelengths" in vacuum. The values are in hertz.
bool read_frequencies(const struct node *monitor, struct series *series);

double series_at(const struct series *series, int64_t index);

#endif
