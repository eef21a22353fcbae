// Prints the bytes a second, read plus written, of the fastest of some copies within the first
// card.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    (void)fprintf(stderr, "copy-bandwidth: %s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

int main() {
    const size_t bytes = (size_t)1 << 30; // far more than any cache
    char *memory;
    cudaEvent_t start, end;
    check(cudaMalloc(&memory, 2 * bytes));
    check(cudaMemset(memory, 1, 2 * bytes));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    double best = 0;
    for (int copy = 0; copy < 20; copy++) {
        float milliseconds;
        check(cudaEventRecord(start));
        check(cudaMemcpyAsync(memory + bytes, memory, bytes, cudaMemcpyDeviceToDevice));
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&milliseconds, start, end));
        best = std::max(best, 2e3 * (double)bytes / milliseconds);
    }
    return printf("%.4g\n", best) < 0;
}
