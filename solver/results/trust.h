// The warnings about spectral results that only a finished run can give.
#ifndef FDTD_SOLVER_RESULTS_TRUST_H
#define FDTD_SOLVER_RESULTS_TRUST_H

#include "solver/results/results.h"

// Of frequencies at which its waveform was weak, and of fields that had not decayed at its end.
void judge_spectra(const struct finished_run *run);

#endif
