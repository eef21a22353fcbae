// A pulse's tail is full of denormal numbers, which are slow on a CPU and are flushed on CUDA.
#ifndef FDTD_KERNELS_CPU_DENORMALS_H
#define FDTD_KERNELS_CPU_DENORMALS_H

#ifdef __x86_64__
#include <xmmintrin.h>
#define FLOAT_MODE() _mm_getcsr()
#define SET_FLOAT_MODE(mode) _mm_setcsr(mode)
#define FLUSH_BITS 0x8040U // results and operands
#else
#define FLOAT_MODE() __builtin_aarch64_get_fpcr()
#define SET_FLOAT_MODE(mode) __builtin_aarch64_set_fpcr(mode)
#define FLUSH_BITS 0x1000000U
#endif

// For this thread. Returns the mode to restore.
static inline unsigned denormals_flush(void) {
    const unsigned mode = FLOAT_MODE();
    SET_FLOAT_MODE(mode | FLUSH_BITS);
    return mode;
}

static inline void denormals_restore(unsigned mode) {
    SET_FLOAT_MODE(mode);
}

#endif
