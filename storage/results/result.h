// One monitor's result, whatever its type: named dimensions, and arrays over some of them.
#ifndef FDTD_STORAGE_RESULTS_RESULT_H
#define FDTD_STORAGE_RESULTS_RESULT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// In the job's folder. It appears whole or not at all.
#define RESULT_FILE_NAME "results.h5"
#define RESULT_DRAFT_NAME RESULT_FILE_NAME ".draft"

enum { RESULT_MAX_DIMENSIONS = 6, RESULT_MAX_ARRAYS = 24 };

// A sweep's result has this leading dimension, and two attributes that hold {KEY: [VALUE, ...]}
// along it: the swept values, and those of the monitor's own attributes that differ between points.
#define RESULT_POINT_DIMENSION "point"
#define RESULT_SWEEP_ATTRIBUTE "sweep"
#define RESULT_PER_POINT_ATTRIBUTE "per_point"

// A complex value is its real part, then its imaginary part.
enum result_element { RESULT_FLOAT64, RESULT_FLOAT32, RESULT_COMPLEX128, RESULT_ELEMENTS };

struct result_dimension {
    const char *name;
    const char *units; // NULL for none
    int64_t length;
    const double *values;      // the coordinates, given to the writer; NULL if there are labels
    const char *const *labels; // coordinates that are text, such as ports' names; or NULL
};

// An array spans a dimension at most once, as xarray, a CSV header and a .npy record all need
// distinct names. A square matrix has two dimensions with the same coordinates.
struct result_array {
    const char *name;
    const char *units; // NULL for none
    enum result_element element;
    unsigned dimensions; // bit d: it spans dimension d. The last that it spans varies fastest
    const void *values;  // given to the writer
    bool is_coordinate; // it says where the data lies, as a swept value does; its name has no space
};

struct result {
    const char *name; // not "." and without '/', which HDF5 takes for a path
    const char *type; // "probe", ...
    int dimension_count, array_count;
    struct result_dimension dimensions[RESULT_MAX_DIMENSIONS];
    struct result_array arrays[RESULT_MAX_ARRAYS];
    json_t
        *attributes; // an object of strings, numbers and lists of numbers, and a sweep's; or NULL
};

// Where a monitor's numbers lie in the file. They are contiguous, so they are written and read
// with plain file calls: these need no lock, and tell a full disk at once, which HDF5 does not.
struct result_layout {
    int64_t coordinates[RESULT_MAX_DIMENSIONS];
    int64_t arrays[RESULT_MAX_ARRAYS];
};

int64_t result_element_bytes(enum result_element element);

bool result_array_spans(const struct result_array *array, int dimension);

// How many elements the array has.
int64_t result_array_length(const struct result *result, const struct result_array *array);

#endif
