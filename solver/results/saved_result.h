// A result of an earlier run, in a checkpoint.
#ifndef FDTD_SOLVER_RESULTS_SAVED_RESULT_H
#define FDTD_SOLVER_RESULTS_SAVED_RESULT_H

#include "common/archive.h"
#include "storage/results/result.h"

// It restores into a result that has only its name and type. The result then owns its values and
// its lists of labels, also after a failure, and the array `texts` owns all its strings.
// A restored array that is larger than `most_bytes` is refused.
void archive_result(struct result *result, json_t *texts, int64_t most_bytes,
                    struct archive *archive);

#endif
