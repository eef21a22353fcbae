// A card's description on its way from a worker to the daemon; see solver/protocol.h.
#ifndef FDTD_TUNING_CARD_H
#define FDTD_TUNING_CARD_H

#include "kernels/engine.h"

#include <jansson.h>

// NULL if memory is short.
json_t *card_to_json(const struct card *card);

// False unless it has all that the tuner needs, in numbers that a card could have.
bool card_from_json(json_t *json, struct card *card);

#endif
