// hold-memory BYTES takes all but so many of the first card's free bytes, prints how many it has
// taken, and keeps them until its stdin closes.
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    (void)fprintf(stderr, "hold-memory: %s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    size_t available = 0, total = 0;
    check(cudaMemGetInfo(&available, &total));
    const size_t spared = argc == 2 ? strtoull(argv[1], nullptr, 10) : 0;
    if (spared == 0 || spared >= available) {
        (void)fprintf(stderr, "usage: hold-memory BYTES, from 1 to the free %zu\n", available);
        return EXIT_FAILURE;
    }
    void *memory;
    check(cudaMalloc(&memory, available - spared));
    if (printf("%zu\n", available - spared) < 0 || fflush(stdout) != 0)
        return EXIT_FAILURE;
    while (getchar() != EOF)
        continue;
    return EXIT_SUCCESS;
}
