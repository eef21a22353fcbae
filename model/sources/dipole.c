// A current moment at a point. It is spread over the samples that a probe there would read, with
// the same weights, so that swapping a dipole and a probe leaves the result unchanged.
#include "model/assemble/assembly.h"
#include "model/assemble/interpolation.h"
#include "model/sources/source.h"

struct dipole {
    double at[3];
    enum component component;
};

static bool read_dipole(const struct node *node, struct source *source) {
    struct dipole *dipole = source->details;
    const struct node at = node_member(node, "at"), component = node_member(node, "component");
    size_t row;
    if (!read_point_in_domain(&at, dipole->at) ||
        !read_keyword(&component, KEYWORDS(component_names), &row))
        return false;
    dipole->component = (enum component)row;
    return true;
}

static void count_dipole(const struct source *source, struct problem_shape *shape) {
    (void)source;
    shape->drive_count += POINT_SAMPLES;
    shape->signal_count++;
}

static bool assemble_dipole(const struct source *source, struct assembly *assembly) {
    const struct dipole *dipole = source->details;
    const enum component component = dipole->component;
    const double moment = source->amplitude * source->waveform.peak;
    struct point_sample samples[POINT_SAMPLES];
    const int count = interpolate(&assembly->setup->plan->job.grid, component, dipole->at, samples);
    int32_t signal;
    if (!assembly_add_signal(assembly, &source->waveform, component, &signal))
        return false;
    bool radiates = false;
    for (int i = 0; i < count; i++) {
        const struct point_sample *sample = &samples[i];
        if (assembly_is_shorted(assembly, sample->cell, component))
            continue;
        radiates = true;
        if (!assembly_add_current(assembly, sample->cell, component, signal,
                                  moment * sample->weight / sample->volume))
            return false;
    }
    if (!radiates)
        warn(&assembly->setup->warnings, "source_shorted", source->path,
             "this %s dipole radiates nothing, because metal or a wall shorts it: move it clear, "
             "leave a gap in the metal, or use another component",
             component_names[component]);
    return true;
}

const struct source_type dipole_source = {
    .keys = KEYS("at", "component"),
    .details_size = sizeof(struct dipole),
    .read = read_dipole,
    .count = count_dipole,
    .assemble = assemble_dipole,
};
