#include "model/assemble/assembly.h"

#include "model/array.h"
#include "model/constants.h"

#include <string.h>

bool assembly_add_signal(struct assembly *assembly, const struct waveform *waveform,
                         enum component component, int32_t *signal) {
    struct setup *setup = assembly->setup;
    // Each current is sampled in the middle of its field's update: J at n + 1/2, and M at n.
    const double delay = is_electric(component) ? 0.5 : 0;
    const struct {
        const void *type, *samples;
        double frequency, width, delay;
    } identity = {waveform->type, waveform->samples, waveform->frequency, waveform->width, delay};
    uint32_t key[sizeof identity / sizeof(uint32_t)], number;
    memcpy(key, &identity, sizeof key);
    if (!key_table_add(&assembly->signal_numbers, key, COUNT_OF(key), &number) ||
        !ARRAY_RESERVE(setup->signals, assembly->signal_capacity, (int64_t)number + 1))
        return error_no_memory(assembly->error);
    setup->signals[number] = (struct signal){waveform, delay};
    setup->problem.signal_count = assembly->signal_numbers.count;
    *signal = (int32_t)number;
    return true;
}

static double gain_at(const struct problem *problem, int64_t cell, int component) {
    return problem->classes[problem->class_of[cell]].gain[component];
}

// eps dE/dt = curl H - J   gives   E    += -gain Z0 c dt J
// mu dH/dt = -curl E - M   gives   Z0 H += -gain c dt M
bool assembly_add_current(struct assembly *assembly, int64_t cell, enum component component,
                          int32_t signal, double density) {
    struct problem *problem = &assembly->setup->problem;
    if (!ARRAY_RESERVE(problem->drives, assembly->drive_capacity, problem->drive_count + 1))
        return error_no_memory(assembly->error);
    const double volts_per_metre = SPEED_OF_LIGHT * assembly->setup->plan->dt * density *
                                   (is_electric(component) ? IMPEDANCE_0 : 1);
    problem->drives[problem->drive_count++] = (struct drive){
        cell, (int32_t)component, signal, -gain_at(problem, cell, component) * volts_per_metre};
    return true;
}

bool assembly_add_tap(struct assembly *assembly, const struct tap *tap) {
    struct problem *problem = &assembly->setup->problem;
    if (!ARRAY_RESERVE(problem->taps, assembly->tap_capacity, problem->tap_count + 1))
        return error_no_memory(assembly->error);
    problem->taps[problem->tap_count++] = *tap;
    return true;
}

bool assembly_is_shorted(const struct assembly *assembly, int64_t cell, enum component component) {
    const struct problem *problem = &assembly->setup->problem;
    if (is_electric(component))
        return gain_at(problem, cell, component) == 0;
    const struct axis *axes = problem->axes;
    const int64_t strides[3] = {1, axes[0].cells, axes[0].cells * axes[1].cells};
    const int normal = (int)component - HX;
    for (int turn = 1; turn <= 2; turn++) {
        const int along = (normal + turn) % 3, across = 3 - normal - along;
        const bool has_next = cell / strides[across] % axes[across].cells + 1 < axes[across].cells;
        if (gain_at(problem, cell, along) != 0 ||
            (has_next && gain_at(problem, cell + strides[across], along) != 0))
            return false;
    }
    return true;
}
