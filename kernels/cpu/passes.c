#include "kernels/cpu/passes.h"

#include "kernels/cpu/denormals.h"

static void update_field(const struct cpu_grid *grid, const struct cpu_routines *routines,
                         enum field field, int step) {
    const struct layout *layout = &grid->tables.layout;
#pragma omp for collapse(2) schedule(static)
    for (int k = 0; k < layout->cells[2]; k++)
        for (int j = 0; j < layout->cells[1]; j++)
            routines->update_row(grid, field, j, k, step);
}

void cpu_run_pass(const struct cpu_grid *grid, const struct cpu_routines *routines, int steps,
                  int threads) {
#pragma omp parallel num_threads(threads)
    {
        const unsigned mode = denormals_flush();
        for (int step = 0; step < steps; step++) {
            update_field(grid, routines, FIELD_H, step);
            update_field(grid, routines, FIELD_E, step);
        }
        denormals_restore(mode);
    }
}
