// The time dependence of a source. A waveform is a pair of functions and a row in waveform.c.
#ifndef FDTD_MODEL_SOURCES_WAVEFORM_H
#define FDTD_MODEL_SOURCES_WAVEFORM_H

#include "model/read/node.h"
#include "model/sources/band.h"

struct waveform {
    const struct waveform_type *type;
    double frequency; // of its carrier
    double width;     // of its envelope, or between its samples, in seconds
    double *samples;  // divided by `peak`
    int64_t sample_count;
    double peak; // w(t) is this times waveform_value, which is of order one
    double end;  // the time after which it is negligible; infinite if there is none
    struct band band;
    // Above this frequency its spectrum stays below 1e-6 of its peak; infinite if none is known.
    double cutoff;
    bool has_dc; // its integral is not zero
};

bool read_waveform(const struct node *node, struct waveform *waveform);

// At t >= 0 seconds.
double waveform_value(const struct waveform *waveform, double t);

#endif
