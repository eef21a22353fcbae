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

__device__ __forceinline__ void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}
#endif

#define DEVICE_INLINE __device__ __forceinline__
#define UNROLLED _Pragma("unroll")

#endif
