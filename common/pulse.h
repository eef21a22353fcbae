// A sign that this process gets on with long work, which keeps a worker from being taken for hung.
//
// Any loop whose time grows with a job's size gives a pulse as it finishes an item. A loop that
// only waits, or that might never end, must not. It is cheap enough for any thread's inner loop.
#ifndef FDTD_COMMON_PULSE_H
#define FDTD_COMMON_PULSE_H

#include <stdatomic.h>
#include <stdbool.h>

extern atomic_bool pulse_given;

static inline void pulse(void) {
    // Reading first keeps threads from fighting over the cache line.
    if (!atomic_load_explicit(&pulse_given, memory_order_relaxed))
        atomic_store_explicit(&pulse_given, true, memory_order_relaxed);
}

// Whether there was one since the last call. It is for the one thread that passes them on.
bool pulse_take(void);

#endif
