// Lets a C++ compiler build the kernels' own source, and runs it with one coroutine for each
// thread.
//
// A warp runs from one barrier to the next before another starts, and the order of the warps turns
// round from block to block, so a missing barrier gives a wrong result. Asynchronous copies land
// only when they are waited for. Races within a warp need compute-sanitizer and a card.
#ifndef FDTD_TESTS_KERNELS_EMULATOR_LANGUAGE_HPP
#define FDTD_TESTS_KERNELS_EMULATOR_LANGUAGE_HPP

#include "tests/kernels/emulator/runtime.hpp"

#include <algorithm>
#include <functional>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these are CUDA's names.
#define __global__
#define __host__
#define __device__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)

using std::max;
using std::min;

struct alignas(16) float4 {
    float x, y, z, w;
};
struct alignas(8) float2 {
    float x, y;
};
struct alignas(16) double2 {
    double x, y;
};
#define make_float4(...) (float4{__VA_ARGS__})
#define make_float2(...) (float2{__VA_ARGS__})
#define make_double2(...) (double2{__VA_ARGS__})

struct dim3 {
    unsigned x, y;
    dim3(unsigned x = 1, unsigned y = 1) : x(x), y(y) {}
};
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

void emulate_launch(dim3 blocks, dim3 threads, size_t shared_bytes,
                    const std::function<void()> &kernel);
#define LAUNCH(kernel, blocks, threads, shared_bytes, stream, ...)                                 \
    ((void)(stream), emulate_launch(blocks, threads, shared_bytes, [&] { kernel(__VA_ARGS__); }))

void *block_memory();
void __syncthreads();
int __syncthreads_and(int vote);

// The value of the lane `distance` further in the warp, or the caller's own if there is none.
double emulate_shuffle(double value, int distance);

template <class Value>
Value __shfl_down_sync(unsigned, Value value, int distance) {
    return (Value)emulate_shuffle(value, distance);
}

template <class Value>
Value __shfl_up_sync(unsigned, Value value, int distance) {
    return (Value)emulate_shuffle(value, -distance);
}

void __pipeline_memcpy_async(void *to, const void *from, size_t bytes);
void __pipeline_wait_prior(int);
inline void __pipeline_commit() {}

template <int CACHE>
void prefetch(const void *) {}

template <class Value>
void __stcs(Value *to, Value value) {
    *to = value;
}

template <class Value>
Value __ldg(const Value *from) {
    return *from;
}
#define __ldcg __ldg
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

inline unsigned atomicInc(unsigned *counter, unsigned last) {
    const unsigned before = *counter;
    *counter = before >= last ? 0 : before + 1;
    return before;
}

#endif
