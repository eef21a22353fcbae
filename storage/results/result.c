#include "storage/results/result.h"

#include "common/checked.h"

int64_t result_element_bytes(enum result_element element) {
    static const int64_t bytes[RESULT_ELEMENTS] = {
        [RESULT_FLOAT64] = 8, [RESULT_FLOAT32] = 4, [RESULT_COMPLEX128] = 16};
    return bytes[element];
}

bool result_array_spans(const struct result_array *array, int dimension) {
    return (array->dimensions >> dimension) & 1U;
}

int64_t result_array_length(const struct result *result, const struct result_array *array) {
    int64_t length = 1;
    for (int d = 0; d < result->dimension_count; d++)
        if (result_array_spans(array, d))
            length = size_mul(length, result->dimensions[d].length);
    return length;
}
