#include "solver/results/collector.h"

#include <math.h>
#include <stdlib.h>

// The longest that one piece of work may take, on a slow and busy host.
static const double PIECE_SECONDS = 120;

static void *allocate(const struct collection *collection, int64_t count, size_t size) {
    void *memory = count < INT64_MAX ? calloc((size_t)count, size) : NULL;
    if (!memory)
        (void)error_no_memory(collection->error);
    return memory;
}

double *collect_dimension(const struct collection *collection, const char *name, const char *units,
                          int64_t length) {
    struct result *result = collection->result;
    double *values = allocate(collection, length, sizeof *values);
    result->dimensions[result->dimension_count++] =
        (struct result_dimension){.name = name, .units = units, .length = length, .values = values};
    return values;
}

const char **collect_labels(const struct collection *collection, const char *name, int64_t length) {
    struct result *result = collection->result;
    const char **labels = (const char **)allocate(collection, length, sizeof *labels);
    result->dimensions[result->dimension_count++] =
        (struct result_dimension){.name = name, .length = length, .labels = labels};
    return labels;
}

void *collect_array(const struct collection *collection, const char *name, const char *units,
                    enum result_element element, unsigned dimensions) {
    struct result *result = collection->result;
    struct result_array *array = &result->arrays[result->array_count++];
    *array = (struct result_array){name, units, element, dimensions, NULL, false};
    const int64_t count =
        size_mul(result_array_length(result, array), element == RESULT_COMPLEX128 ? 2 : 1);
    double *values = allocate(collection, count, sizeof *values);
    for (int64_t i = 0; values && i < count; i++)
        values[i] = NAN;
    array->values = values;
    return values;
}

bool collect_heartbeat(const struct collection *collection) {
    const struct finished_run *run = collection->run;
    reporter_progress(run->reporter, run->status, PIECE_SECONDS);
    return !atomic_load(run->cancel) ||
           error_set(collection->error, "cancelled", "the job was cancelled");
}
