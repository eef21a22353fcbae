// The warnings about results that only a finished run can give.
#ifndef FDTD_SOLVER_RESULTS_TRUST_H
#define FDTD_SOLVER_RESULTS_TRUST_H

#include "solver/results/results.h"

// Of frequencies at which its waveform was weak, of results that had not settled at its end, and of
// probes that saw only noise.
void judge_run(const struct finished_run *run);

// The spectrum_level of the run's first waveform; 0 for a sine, or if no monitor is spectral.
double excitation_level(const struct setup *setup, int64_t steps);

// For the size of the waveform's spectrum at a frequency, and that level.
bool is_weakly_excited(double spectrum, double level);

// Whether this share of the peak energy could change a result, should it be a pulse on its way.
bool may_hide_an_echo(double decay);

// The field, in the engine's units, below which rounding is a large part of a result. It follows
// from the peak energy. It is 0 in double precision.
double noise_level(const struct setup *setup, double peak_energy);

// The same for a ratio of waves or of powers.
#define NOISE_OF_RATIOS 2e-6

// Takes a result at a monitor's f-th frequency, over the noise that it would have where the
// waveform is strong. True if the monitor now has the warning.
bool warn_if_noise(const struct finished_run *run, const struct monitor *monitor, int64_t f,
                   double over_noise);

#endif
