// MPI's own waits spin for ever, which would take a core from other jobs on a shared machine.
#ifndef FDTD_SPLIT_WAITING_H
#define FDTD_SPLIT_WAITING_H

#include "common/clock.h"

#include <mpi.h>
#include <sched.h>
#include <time.h>

// Bytes move only while it polls, so it sleeps only once no transfer could have taken this long.
static inline void await_requests(MPI_Request *requests, int count) {
    const double EAGER_SECONDS = 0.02;
    const double start = clock_seconds();
    for (int done; MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE), !done;) {
        const double waited = clock_seconds() - start;
        if (waited < EAGER_SECONDS)
            (void)sched_yield();
        else
            (void)nanosleep(&(struct timespec){.tv_nsec = waited < 1 ? 20000 : 1000000}, NULL);
    }
}

#endif
