// A problem while sources and monitors add themselves to it.
#ifndef FDTD_MODEL_ASSEMBLE_ASSEMBLY_H
#define FDTD_MODEL_ASSEMBLE_ASSEMBLY_H

#include "model/key_table.h"
#include "model/setup.h"
#include "model/sources/waveform.h"

// In step n its value is that of the waveform at (n + delay) dt.
struct signal {
    const struct waveform *waveform;
    double delay;
};

struct assembly {
    struct setup *setup;
    struct error *error;
    struct key_table signal_numbers;
    int64_t drive_capacity, tap_capacity, signal_capacity, probe_capacity;
};

// The signal that drives a component with a waveform. Sources with equal waveforms share one.
bool assembly_add_signal(struct assembly *assembly, const struct waveform *waveform,
                         enum component component, int32_t *signal);

// A current density times a signal: J in A/m^2 on E, or M in V/m^2 on H.
bool assembly_add_current(struct assembly *assembly, int64_t cell, enum component component,
                          int32_t signal, double density);

bool assembly_add_tap(struct assembly *assembly, const struct tap *tap);

// Whether a sample of E is on metal, or a sample of H is ringed by it.
bool assembly_is_shorted(const struct assembly *assembly, int64_t cell, enum component component);

#endif
