// Sizes that cannot wrap. A result past INT64_MAX sticks there, where every limit refuses it.
#ifndef FDTD_COMMON_CHECKED_H
#define FDTD_COMMON_CHECKED_H

#include <stdint.h>

// The operands are never negative.
static inline int64_t size_add(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static inline int64_t size_mul(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t size_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t size_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t size_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
