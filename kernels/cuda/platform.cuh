// The CUDA language features that the tests' emulator replaces when it runs this code on a CPU.
#ifndef FDTD_KERNELS_CUDA_PLATFORM_CUH
#define FDTD_KERNELS_CUDA_PLATFORM_CUH

#ifdef __CUDACC__
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

#define LAUNCH(kernel, blocks, threads, shared_bytes, stream, ...)                                 \
    kernel<<<blocks, threads, shared_bytes, stream>>>(__VA_ARGS__)

__device__ __forceinline__ void *block_memory() {
    extern __shared__ float4 memory[];
    return memory;
}

// Into L1 or L2.
template <int CACHE>
__device__ __forceinline__ void prefetch(const void *address) {
    if (CACHE == 1)
        asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
    else
        asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}
#endif

#define DEVICE_INLINE __device__ __forceinline__
#define UNROLLED _Pragma("unroll")

#endif
