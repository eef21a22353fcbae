#include "solver/results/trust.h"

#include "model/monitors/excitation.h"
#include "model/monitors/sampling.h"
#include "model/sources/source.h"
#include "model/sources/spectra.h"

#include <complex.h>
#include <math.h>

// As a share of the spectrum's level in its band.
static const double weakest_excitation = 0.01;
// As a share of the peak energy. The fields, and so the results' errors, go as its root.
static const double most_energy_left = 1e-4;

static void judge_excitation(const struct monitor *monitor, const struct finished_run *run,
                             double level) {
    const struct job *job = &run->setup->plan->job;
    if (is_plainly_unexcited(monitor, job, run->number))
        return;
    for (int64_t f = 0; f < monitor->frequencies.count; f++) {
        if (cabs(waveform_spectrum(run->setup, &monitor->frequencies, f)) <=
            weakest_excitation * level) {
            warn_unexcited(run->warnings, monitor, job, run->number,
                           series_at(&monitor->frequencies, f));
            return;
        }
    }
}

static void judge_decay(const struct monitor *monitor, const struct finished_run *run) {
    const struct plan *plan = run->setup->plan;
    // The plan has spoken of sources that are still on, and the watch of a static field.
    if (plan->source_steps > plan->steps || run->verdict == WATCH_STATIC ||
        !(run->status->decay > most_energy_left))
        return;
    warn(run->warnings, "cut_off", monitor->path,
         "the run ended with %.2g of its peak energy still in the domain, so \"%s\" and any other "
         "spectra miss a part of the response: make the run longer, with a \"decay\" of 1e-6 or "
         "less",
         run->status->decay, monitor->name);
}

void judge_spectra(const struct finished_run *run) {
    const struct job *job = &run->setup->plan->job;
    const struct source *source = run_first_source(job, run->number);
    // A sine has no spectrum to speak of, and never decays.
    if (!source || isinf(source->waveform.end))
        return;
    const struct monitor *first = NULL;
    double level = 0;
    for (int64_t i = 0; i < job->monitor_count; i++) {
        const struct monitor *monitor = &job->monitors[i];
        if (!monitor->type->spectral || !monitor_records(monitor, run->number))
            continue;
        if (!first) {
            first = monitor;
            level = spectrum_level(&source->waveform, run->setup->plan->dt, run->steps);
        }
        judge_excitation(monitor, run, level);
    }
    if (first)
        judge_decay(first, run);
}
