// Brings rows into the core's second cache a few lines at a time, so that work goes on meanwhile.
// The hardware's own prefetcher cannot foresee the jumps between planes.
#ifndef FDTD_KERNELS_CPU_PREFETCH_H
#define FDTD_KERNELS_CPU_PREFETCH_H

#include "kernels/cpu/grid.h"

// Two sets of rows, each with its fields and its CPML state along three axes.
enum { CACHE_LINE = 64, PREFETCH_RANGES = 8 };

struct prefetch_queue {
    struct byte_range {
        const char *next, *end;
    } ranges[PREFETCH_RANGES];
    int count;
    int64_t lines; // of all that were added
};

static inline void prefetch_add_reals(struct prefetch_queue *queue, const struct cpu_grid *grid,
                                      int64_t begin, int64_t end) {
    const char *state = grid->state.data;
    queue->ranges[queue->count] =
        (struct byte_range){state + begin * grid->real_bytes, state + end * grid->real_bytes};
    queue->count += end > begin;
    queue->lines += (end - begin) * grid->real_bytes / CACHE_LINE;
}

// Rows [begin, end) of plane k, as far as the grid has them.
static inline void prefetch_add_rows(struct prefetch_queue *queue, const struct cpu_grid *grid,
                                     int begin, int end, int k) {
    const struct layout *layout = &grid->tables.layout;
    begin = (int)size_max(begin, 0);
    end = (int)size_min(end, layout->cells[1]);
    if (begin >= end || k < 0 || k >= layout->cells[2])
        return;
    for (int axis = 0; axis < 3; axis++)
        if (axis < 2 || slab_has(layout->slabs[2], k))
            prefetch_add_reals(queue, grid, cpu_cpml_offset(grid, axis, begin, k),
                               cpu_cpml_offset(grid, axis, end, k));
    prefetch_add_reals(queue, grid, cpu_row_offset(grid, begin, k), cpu_row_offset(grid, end, k));
}

// Takes the last range first.
static inline void prefetch_lines(struct prefetch_queue *queue, int64_t lines) {
    while (lines > 0 && queue->count > 0) {
        struct byte_range *range = &queue->ranges[queue->count - 1];
        const char *next = range->next;
        for (; lines > 0 && next < range->end; lines--, next += CACHE_LINE)
            __builtin_prefetch(next, 0, 2);
        range->next = next;
        queue->count -= next >= range->end;
    }
}

#endif
