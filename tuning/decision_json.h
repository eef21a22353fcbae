// A decision, as the API shows it.
#ifndef FDTD_TUNING_DECISION_JSON_H
#define FDTD_TUNING_DECISION_JSON_H

#include "tuning/decision.h"

#include <jansson.h>

// A job's "tuning", as docs/tuner.md describes it. NULL if memory is short.
json_t *decision_to_json(const struct decision *decision);

#endif
