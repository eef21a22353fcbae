// Linked into a test build of the worker. Once the file $FAULTS_TRIGGER appears, it removes that
// and writes to an illegal address on the first card. The runtime has one context for each card and
// process, so this poisons the one in which the worker's job runs.
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <unistd.h>

__global__ void write_to(int *address) {
    *address = 1;
}

static void *wait_and_strike(void *trigger) {
    while (unlink((const char *)trigger) != 0)
        usleep(10000);
    write_to<<<1, 1, 0, cudaStreamPerThread>>>(nullptr);
    (void)fprintf(stderr, "test kernel: %s\n", cudaGetErrorName(cudaGetLastError()));
    return nullptr;
}

__attribute__((constructor)) static void start() {
    pthread_t thread;
    char *trigger = getenv("FAULTS_TRIGGER");
    if (!trigger || pthread_create(&thread, nullptr, wait_and_strike, trigger) != 0)
        abort();
}
