// A pass takes several steps on each row while it is in the cache.
//
// A row's step, H then E, needs the same step of the rows before it along y and z, and the step
// before of the rows after it. So a thread takes a strip of rows and marches along z, with each
// step one row and one plane behind the step before. A strip then needs only the strip before it,
// which another thread is working on a little further along z.
#include "kernels/cpu/passes.h"

#include "kernels/cpu/denormals.h"
#include "kernels/cpu/threads.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

struct pass {
    const struct cpu_grid *grid;
    const struct cpu_routines *routines;
    int steps;
    int strips;
};

// As many rows as stay in a core's cache, in a whole number of strips for each thread.
static int strip_count(const struct cpu_grid *grid, int steps, int threads) {
    const struct layout *layout = &grid->tables.layout;
    const int64_t cache_bytes = size_max(sysconf(_SC_LEVEL2_CACHE_SIZE), 512 << 10);
    const int64_t planes = size_min(steps + 2, layout->cells[2]);
    const int64_t fitting = cache_bytes * 2 / 3 / (grid->zero_row.bytes * planes);
    const int64_t rows = layout->cells[1] + steps - 1;
    return (int)size_min(size_ceil_div(rows, size_max(fitting, 4) * threads) * threads, rows);
}

// Each thread counts the fronts that it has finished, over all its strips.
static void wait_until(const struct cpu_progress *progress, int64_t fronts) {
    while (atomic_load_explicit(&progress->fronts, memory_order_acquire) < fronts)
        (void)sched_yield();
}

static void run_strip(const struct pass *pass, int strip, int threads) {
    const int32_t *cells = pass->grid->tables.layout.cells;
    const int64_t rows = cells[1] + pass->steps - 1;
    const int begin = (int)(rows * strip / pass->strips);
    const int end = (int)(rows * (strip + 1) / pass->strips);
    const int64_t fronts = cells[2] + pass->steps - 1;
    struct cpu_progress *progress = pass->grid->progress.data;
    for (int front = 0; front < fronts; front++) {
        if (strip > 0)
            wait_until(&progress[(strip - 1) % threads],
                       (strip - 1) / threads * fronts + front + 1);
        for (int step = (int)size_max(front - cells[2] + 1, 0); step < pass->steps && step <= front;
             step++) {
            const struct cpu_rows stretch = {(int)size_max(begin - step, 0),
                                             (int)size_min(end - step, cells[1]), front - step};
            pass->routines->update_rows(pass->grid, stretch, UPDATE_BOTH, step);
        }
        atomic_store_explicit(&progress[strip % threads].fronts,
                              strip / threads * fronts + front + 1, memory_order_release);
    }
}

static void run_strips(struct pass pass) {
    const int threads = omp_get_num_threads();
    const int thread = omp_get_thread_num();
    pass.strips = strip_count(pass.grid, pass.steps, threads);
    atomic_store(&((struct cpu_progress *)pass.grid->progress.data)[thread].fronts, 0);
#pragma omp barrier
    for (int strip = thread; strip < pass.strips; strip += threads)
        run_strip(&pass, strip, threads);
}

// The plain way: H everywhere, then E.
static void run_steps(const struct pass *pass) {
    const struct layout *layout = &pass->grid->tables.layout;
    for (int half = 0; half < 2 * pass->steps; half++) {
#pragma omp for collapse(2) schedule(static)
        for (int k = 0; k < layout->cells[2]; k++)
            for (int j = 0; j < layout->cells[1]; j++)
                pass->routines->update_rows(pass->grid, (struct cpu_rows){j, j + 1, k},
                                            half % 2 ? UPDATE_E : UPDATE_H, half / 2);
    }
}

void cpu_run_pass(const struct cpu_grid *grid, const struct cpu_routines *routines, int steps,
                  int threads) {
    const struct pass pass = {.grid = grid, .routines = routines, .steps = steps};
    // Strips start one after another, so many threads need a long march.
    const bool in_strips = grid->blocks_steps && grid->tables.layout.cells[2] + steps > threads;
#pragma omp parallel num_threads(threads)
    {
        const unsigned mode = denormals_flush();
        if (in_strips)
            run_strips(pass);
        else
            run_steps(&pass);
        denormals_restore(mode);
    }
}
