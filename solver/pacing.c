#include "solver/pacing.h"

#include <math.h>

// A checkpoint has two syncs, and a failure that is quick must not be tried again at once.
static const double LEAST_COST = 2e-3, FAILURE_COST = 0.1;

bool pacing_is_due(const struct pacing *pacing, double now, bool yielding) {
    const double work = now - pacing->since;
    return work >= PACING_RATIO * fmax(pacing->cost, LEAST_COST) &&
           (yielding || work >= pacing->interval);
}

void pacing_note(struct pacing *pacing, double start, double end, bool saved) {
    pacing->since = end;
    pacing->cost = fmax(end - start, saved ? 0 : FAILURE_COST);
}
