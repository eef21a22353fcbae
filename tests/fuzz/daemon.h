// The real daemon inside this process, on the folder "state" among the scratch files. The caller
// speaks for its workers: no process is ever started.
#ifndef FDTD_TESTS_FUZZ_DAEMON_H
#define FDTD_TESTS_FUZZ_DAEMON_H

#include "common/buffer.h"

// `devices` is the worker's answer to --list-devices, without its newline.
bool daemon_start(const char *devices, size_t size, struct error *error);

// Ends the workers, and waits until their jobs are given back. Requests still work after it.
void daemon_stop_workers(void);
void daemon_stop(void);

struct answer {
    int status;
    const char *head, *body; // until the next request
    size_t body_length;
};

// Sends a whole HTTP/1.0 request, and then lets the daemon finish all that it has begun.
struct answer daemon_request(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Writes to the output of the worker that was started last. False if none was started for a job.
bool daemon_hear(const char *bytes, size_t size);

#endif
