// What turns a finished run into one monitor's result.
#ifndef FDTD_SOLVER_RESULTS_COLLECTOR_H
#define FDTD_SOLVER_RESULTS_COLLECTOR_H

#include "solver/results/results.h"

// The result arrives with its name, its type and its dimension 0, "frequency". A monitor that
// records every run gets it again as it left it, and may go on filling in its arrays.
struct collection {
    const struct monitor *monitor;
    const struct finished_run *run;
    struct result *result;
    struct error *error;
};

typedef bool collector(const struct collection *collection);
collector collect_spectrum, collect_flux, collect_far_field, collect_s_parameters;

// These add to the result, which owns the memory that they return: NULL, with the error set, if
// there is none. A dimension's coordinates are for the caller to fill in. An array starts as NaN,
// which stands for unknown; a complex one is laid out as `double complex`.
double *collect_dimension(const struct collection *collection, const char *name, const char *units,
                          int64_t length);
const char **collect_labels(const struct collection *collection, const char *name, int64_t length);
// It spans the dimensions whose bits are set, and is RESULT_FLOAT64 or RESULT_COMPLEX128.
void *collect_array(const struct collection *collection, const char *name, const char *units,
                    enum result_element element, unsigned dimensions);

// Call it between pieces of work of up to a few seconds. False if the job is cancelled.
bool collect_heartbeat(const struct collection *collection);

#endif
