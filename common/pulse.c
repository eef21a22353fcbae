#include "common/pulse.h"

atomic_bool pulse_given;

bool pulse_take(void) {
    return atomic_exchange(&pulse_given, false);
}
