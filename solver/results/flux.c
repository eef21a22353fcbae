// The power at each frequency and, with a plane wave, its ratio to the wave's intensity.
#include "model/monitors/excitation.h"
#include "model/sources/intensity.h"
#include "model/sources/plane_wave.h"
#include "solver/results/amplitudes.h"

#include <stdlib.h>

// By the number of invariant axes.
static const char *const power_units[] = {"W", "W/m", "W/m^2"};
static const char *const area_units[] = {"m^2", "m", "1"};

static bool add_cross_section(const struct collection *collection, const double *power,
                              const char *units) {
    const struct job *job = &collection->run->setup->plan->job;
    const struct series *frequencies = &collection->monitor->frequencies;
    const struct source *wave = sole_plane_wave(job);
    double *area = collect_array(collection, "cross_section", units, RESULT_FLOAT64, 1);
    for (int64_t f = 0; area && wave && f < frequencies->count; f++)
        area[f] = power[f] / plane_wave_intensity(job, wave, series_at(frequencies, f));
    return area != NULL;
}

bool collect_flux(const struct collection *collection) {
    const struct job *job = &collection->run->setup->plan->job;
    const struct series *frequencies = &collection->monitor->frequencies;
    int invariant = 0;
    for (int a = 0; a < 3 && invariant < 2; a++) // no grid has three
        invariant += grid_is_invariant(&job->grid.axes[a]);
    double *power = collect_array(collection, "power", power_units[invariant], RESULT_FLOAT64, 1);
    if (!power)
        return false;
    for (int64_t f = 0; f < frequencies->count; f++)
        power[f] = 0;
    struct amplitude_reader reader = amplitudes_begin(collection);
    const struct surface surface = surface_of(&reader.sums->box, &job->grid);
    for (int p = 0; p < surface.panel_count; p++) {
        const struct panel *panel = &surface.panels[p];
        double complex *fields = amplitudes_read_panel(&reader, panel);
        const bool ok = fields && add_panel_power(collection, &surface, panel, fields, power);
        free(fields);
        if (!ok)
            return false;
    }
    amplitudes_end(&reader);
    for (int64_t f = 0; f < frequencies->count; f++)
        power[f] /= carried_share(collection->run->setup, series_at(frequencies, f));
    return !job_plane_wave(job) || add_cross_section(collection, power, area_units[invariant]);
}
