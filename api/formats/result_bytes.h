// A range of a result file's own bytes, each of which is checked as it is read.
#ifndef FDTD_API_FORMATS_RESULT_BYTES_H
#define FDTD_API_FORMATS_RESULT_BYTES_H

#include "api/formats/producer.h"
#include "storage/results/checked_file.h"

#include <stdint.h>

// Takes over the file, unless it fails for want of memory. `end` is the first byte left out.
struct producer *result_bytes_open(struct checked_file *file, int64_t first, int64_t end);

#endif
