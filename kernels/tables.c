#include "kernels/tables.h"

#include "common/checked.h"

#include <string.h>

static struct layout choose_layout(const struct problem *problem,
                                   const struct engine_options *options) {
    struct problem_shape shape = {0};
    for (int axis = 0; axis < 3; axis++) {
        shape.cells[axis] = problem->axes[axis].cells;
        memcpy(shape.layers[axis], problem->axes[axis].layers, sizeof shape.layers[axis]);
    }
    const int rotation = options->row_axis > 0 ? options->row_axis - 1
                                               : layout_best_rotation(options->kind, shape.cells);
    return layout_make(options->kind, &shape, rotation);
}

static void copy_sum(const struct tables *tables, const struct sum_entry *entry,
                     const struct fourier_sum *sum) {
    const struct lattice copy = sum_lattice(entry, tables->stencils.data);
    for (int axis = 0; axis < 3; axis++)
        memcpy(copy.points[axis], sum->lattice.points[axis],
               (size_t)copy.count[axis] * sizeof(struct stencil));
    memcpy((double *)tables->frequencies.data + entry->first_frequency, sum->frequencies,
           (size_t)sum->frequency_count * sizeof(double));
}

static bool pack_sums(struct tables *tables, const struct problem *problem, struct error *error) {
    tables->sum_count = problem->sum_count;
    if (!array_create(&tables->sums, problem->sum_count, sizeof(struct sum_entry), error))
        return false;
    struct sum_entry *entries = tables->sums.data;
    int64_t stencils = 0;
    int64_t frequencies = 0;
    for (int64_t n = 0; n < problem->sum_count; n++) {
        const struct fourier_sum *sum = &problem->sums[n];
        const int64_t *count = sum->lattice.count;
        entries[n] = (struct sum_entry){.count = {count[0], count[1], count[2]},
                                        .first_stencil = stencils,
                                        .first_frequency = frequencies,
                                        .frequency_count = sum->frequency_count,
                                        .first_value = tables->sum_values,
                                        .every = sum->every,
                                        .component = sum->lattice.component};
        stencils += count[0] + count[1] + count[2];
        frequencies += sum->frequency_count;
        tables->sum_values = size_add(tables->sum_values, sum_value_count(&entries[n]));
    }
    if (!array_create(&tables->stencils, stencils, sizeof(struct stencil), error) ||
        !array_create(&tables->frequencies, frequencies, sizeof(double), error))
        return false;
    for (int64_t n = 0; n < problem->sum_count; n++)
        copy_sum(tables, &entries[n], &problem->sums[n]);
    return true;
}

bool tables_pack(struct tables *tables, const struct problem *problem,
                 const struct engine_options *options, struct error *error) {
    *tables = (struct tables){.layout = choose_layout(problem, options)};
    const struct layout *layout = &tables->layout;
    for (int axis = 0; axis < 3; axis++)
        tables->periodic[axis] = problem->axes[layout_problem_axis(layout, axis)].periodic;
    return profiles_pack(&tables->profiles, problem, layout, error) &&
           mixtures_find(&tables->mixtures, problem, layout, error) &&
           drive_table_pack(&tables->drives, problem, layout, error) &&
           tap_table_pack(&tables->taps, problem, layout, error) &&
           pack_sums(tables, problem, error);
}

void tables_trim(struct tables *tables) {
    array_free(&tables->profiles);
    mixtures_free(&tables->mixtures);
    coefficients_free(&tables->coefficients);
    drive_table_free(&tables->drives);
    tap_table_free(&tables->taps);
    array_free(&tables->stencils);
    array_free(&tables->frequencies);
}

void tables_free(struct tables *tables) {
    tables_trim(tables);
    array_free(&tables->sums);
}

int64_t tables_steps_to_sample(const struct tables *tables, int64_t done, int64_t most) {
    const struct sum_entry *sums = tables->sums.data;
    for (int64_t n = 0; n < tables->sum_count; n++)
        most = size_min(most, sums[n].every - done % sums[n].every);
    return most;
}

bool tables_sample_due(const struct tables *tables, int64_t done) {
    return tables_steps_to_sample(tables, done - 1, 2) == 1;
}
