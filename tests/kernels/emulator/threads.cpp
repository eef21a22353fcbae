#include "tests/kernels/emulator/language.hpp"

#include "kernels/cpu/denormals.h"

#include <cstdio>
#include <sys/mman.h>
#include <ucontext.h>
#include <vector>

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

constexpr unsigned WARP = 32, MAX_THREADS = 512;
constexpr size_t STACK_BYTES = 256 << 10;

enum class Stop { SHUFFLE, BARRIER, END };

struct Copy {
    void *to;
    const void *from;
    size_t bytes;
};

using Context = void *[5];

struct Thread {
    Context context;
    bool started;
    Stop stop;
    unsigned shuffles;
    double sent[2]; // a neighbour may read one shuffle's value while the next is written
    std::vector<Copy> copies;
};

Thread threads[MAX_THREADS];
unsigned running;
Context scheduler;
const std::function<void()> *body;
void *shared;
bool dissent, unanimous; // at the coming barrier, and at the last

void require(bool holds, const char *what) {
    if (holds)
        return;
    (void)fprintf(stderr, "emulator: %s\n", what);
    abort();
}

// swapcontext() makes a system call, which would be most of the emulator's time.
__attribute__((noipa, no_sanitize_address)) void jump(Context to) {
    __builtin_longjmp(to, 1);
}

__attribute__((noipa, no_sanitize_address)) void stop_at(Stop stop) {
    threads[running].stop = stop;
    if (__builtin_setjmp(threads[running].context) == 0)
        jump(scheduler);
}

void live() {
    for (;;) {
        (*body)();
        stop_at(Stop::END);
    }
}

void start_thread() {
    static ucontext_t first;
    void *stack =
        mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(stack != MAP_FAILED && getcontext(&first) == 0, "no stack for a thread");
    // Stacks whose tops are all aligned alike would fight over the same lines of the cache.
    first.uc_stack = {stack, 0, STACK_BYTES - running % 64 * 1088UL};
    makecontext(&first, live, 0);
    threads[running].started = true;
    require(setcontext(&first) == 0, "a thread did not start");
}

__attribute__((noipa, no_sanitize_address)) void resume(unsigned thread) {
    running = thread;
    threadIdx = {thread % blockDim.x, thread / blockDim.x};
    if (__builtin_setjmp(scheduler) != 0)
        return;
    if (threads[running].started)
        jump(threads[running].context);
    start_thread();
}

Stop run_warp(unsigned first, bool backwards) {
    do {
        for (unsigned lane = 0; lane < WARP; lane++)
            resume(first + (backwards ? WARP - 1 - lane : lane));
        for (unsigned lane = 1; lane < WARP; lane++)
            require(threads[first + lane].stop == threads[first].stop,
                    "a warp's threads parted at a shuffle or barrier");
    } while (threads[first].stop == Stop::SHUFFLE);
    return threads[first].stop;
}

void run_block(unsigned count, bool backwards) {
    for (unsigned ended = 0; ended == 0;) {
        for (unsigned first = 0; first < count; first += WARP)
            ended += run_warp(backwards ? count - WARP - first : first, backwards) == Stop::END;
        require(ended == 0 || ended == count / WARP, "some warps skipped a barrier");
        unanimous = !dissent;
        dissent = false;
    }
    for (unsigned thread = 0; thread < count; thread++)
        require(threads[thread].copies.empty(), "a copy was never waited for");
}

} // namespace

void emulate_launch(dim3 blocks, dim3 block, size_t shared_bytes,
                    const std::function<void()> &kernel) {
    static bool backwards;
    const unsigned count = block.x * block.y;
    require(blocks.x > 0 && blocks.y > 0 && count <= MAX_THREADS && count % WARP == 0,
            "a bad launch");
    gridDim = blocks;
    blockDim = block;
    body = &kernel;
    const unsigned mode = denormals_flush();
    for (unsigned n = 0; n < blocks.x * blocks.y; n++) {
        blockIdx = {n % blocks.x, n / blocks.x};
        require(cudaMalloc(&shared, shared_bytes) == cudaSuccess, "no shared memory");
        run_block(count, backwards = !backwards);
        cudaFree(shared);
    }
    denormals_restore(mode);
}

void *block_memory() {
    return shared;
}

double emulate_shuffle(double value, int distance) {
    const unsigned turn = threads[running].shuffles++ % 2;
    threads[running].sent[turn] = value;
    stop_at(Stop::SHUFFLE);
    return running % WARP + distance < WARP ? threads[running + distance].sent[turn] : value;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these are CUDA's names.
void __syncthreads() {
    stop_at(Stop::BARRIER);
}

int __syncthreads_and(int vote) {
    dissent |= !vote;
    stop_at(Stop::BARRIER);
    return unanimous;
}

void __pipeline_memcpy_async(void *to, const void *from, size_t bytes) {
    memset(to, 0xff, bytes);
    threads[running].copies.push_back({to, from, bytes});
}

void __pipeline_wait_prior(int) {
    for (const Copy &copy : threads[running].copies)
        memcpy(copy.to, copy.from, copy.bytes);
    threads[running].copies.clear();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
