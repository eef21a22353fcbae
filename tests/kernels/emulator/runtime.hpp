// The part of the CUDA runtime that the engines call, on host memory. All work is done at once.
#ifndef FDTD_TESTS_KERNELS_EMULATOR_RUNTIME_HPP
#define FDTD_TESTS_KERNELS_EMULATOR_RUNTIME_HPP

#include <cstdlib>
#include <cstring>

enum cudaError_t : int {
    cudaSuccess,
    cudaErrorMemoryAllocation = 2,
    cudaErrorStubLibrary = 34,
    cudaErrorInsufficientDriver = 35,
    cudaErrorCallRequiresNewerDriver = 36,
    cudaErrorDevicesUnavailable = 46,
    cudaErrorNoDevice = 100,
    cudaErrorSystemNotReady = 802,
    cudaErrorSystemDriverMismatch = 803,
    cudaErrorCompatNotSupportedOnDevice = 804,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum { cudaEventDefault, cudaStreamNonBlocking, cudaEventDisableTiming, cudaEventBlockingSync };
enum { cudaFuncAttributeMaxDynamicSharedMemorySize, cudaHostRegisterDefault };
// Each is its own value: an H100's shared memory, few enough blocks that each takes several
// segments, and memory in proportion.
enum cudaDeviceAttr {
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 227 * 1024,
    cudaDevAttrMultiProcessorCount = 3,
    cudaDevAttrClockRate = 1980000,
    cudaDevAttrMemoryClockRate = 60000,
    cudaDevAttrGlobalMemoryBusWidth = 5120
};

struct CUstream_st {};
struct CUevent_st {};
using cudaStream_t = CUstream_st *;
using cudaEvent_t = CUevent_st *;

// Calls that have nothing to do here.
#define SUCCEEDS(name)                                                                             \
    template <class... Arguments>                                                                  \
    cudaError_t name(Arguments...) {                                                               \
        return cudaSuccess;                                                                        \
    }
SUCCEEDS(cudaSetDevice)
SUCCEEDS(cudaDeviceSynchronize)
SUCCEEDS(cudaStreamSynchronize)
SUCCEEDS(cudaStreamWaitEvent)
SUCCEEDS(cudaStreamDestroy)
SUCCEEDS(cudaEventRecord)
SUCCEEDS(cudaEventSynchronize)
SUCCEEDS(cudaEventDestroy)
SUCCEEDS(cudaFuncSetAttribute)
SUCCEEDS(cudaHostRegister)
SUCCEEDS(cudaHostUnregister)

inline cudaError_t emulated_launch_status = cudaSuccess;

inline cudaError_t cudaGetLastError() {
    return emulated_launch_status;
}

inline const char *cudaGetErrorString(cudaError_t status) {
    return status == cudaErrorMemoryAllocation ? "out of memory" : "emulated failure";
}

template <class Handle>
cudaError_t create_handle(Handle **handle, int) {
    static Handle only;
    *handle = &only;
    return cudaSuccess;
}
#define cudaStreamCreateWithFlags create_handle
#define cudaEventCreateWithFlags create_handle

// Fresh memory is NaN, so that a read of it shows. Under ASan, a read past it shows too.
inline cudaError_t cudaMalloc(void **data, size_t bytes) {
    if (posix_memalign(data, 256, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*data, 0xff, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaFree(void *data) {
    free(data);
    return cudaSuccess;
}
#define cudaMallocHost cudaMalloc
#define cudaFreeHost cudaFree

inline cudaError_t cudaMemsetAsync(void *data, int byte, size_t bytes, cudaStream_t) {
    memset(data, byte, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                                   cudaStream_t) {
    memcpy(to, from, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr which, int) {
    *value = which;
    return cudaSuccess;
}

// Each timing is shorter than the last, so that a trial other than the first wins.
inline cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t, cudaEvent_t) {
    static float latest = 1;
    *milliseconds = latest *= 0.99F;
    return cudaSuccess;
}

#endif
