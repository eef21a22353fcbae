// The CPU's work on one row. It is compiled twice, with REAL as float and as double.
//
// A group is sixteen cells, so each loop over lanes becomes one or two vector instructions. Fused
// multiply-add needs AVX2 on x86, so the instruction set is chosen when the program starts.
typedef REAL real;

#include "kernels/cpu/grid.h"
#include "kernels/equations.h"
#include "kernels/weighted_sums.h"

#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

#define EACH_LANE _Pragma("omp simd") for (int lane = 0; lane < CPU_LANES; lane++)
#define EACH_AXIS _Pragma("GCC unroll 3") for (int axis = 0; axis < 3; axis++)

// A row, as the update of one field sees it.
struct row {
    real *updated;           // its x component; y and z follow at `pitch`
    const real *other;       // the other field, likewise
    const real *beside[3];   // the other field, one cell on (for H) or back (for E) along each axis
    const real *profiles[3]; // at this row's index for y and z
    int64_t profile_pitch[3]; // from one quantity to the next
    real *cpml[3];            // NULL where the row has none
    const uint32_t *tags;
    const uint32_t *pole_offsets;
    int64_t pitch;
};

static real *row_start(const struct cpu_grid *grid, int j, int k) {
    return (real *)grid->state.data +
           layout_group(&grid->tables.layout, 0, j, k) * COMPONENTS * CPU_LANES;
}

static const real *neighbour_row(const struct cpu_grid *grid, int axis, int j, int k) {
    const int count = grid->tables.layout.cells[axis];
    int *index = axis == 1 ? &j : &k;
    if (*index < 0 || *index >= count) {
        if (!grid->tables.layout.periodic[axis])
            return grid->zero_row.data;
        *index = (*index + count) % count;
    }
    return row_start(grid, j, k);
}

SHARED_INLINE struct row find_row(const struct cpu_grid *grid, enum field field, int j, int k) {
    const struct tables *tables = &grid->tables;
    const struct layout *layout = &tables->layout;
    const int64_t pitch = (int64_t)layout->row_groups * CPU_LANES;
    const int64_t other = field == FIELD_E ? 3 * pitch : 0;
    const int towards = field == FIELD_E ? -1 : 1;
    const int64_t group = layout_group(layout, 0, j, k);
    const uint32_t *pole_offsets = tables->coefficients.pole_offsets.data;
    real *start = row_start(grid, j, k);
    struct row row = {
        .updated = start + 3 * pitch - other,
        .other = start + other,
        .beside = {start + other + towards, neighbour_row(grid, 1, j + towards, k) + other,
                   neighbour_row(grid, 2, j, k + towards) + other},
        .tags = (const uint32_t *)tables->mixtures.tags.data + group,
        .pole_offsets = pole_offsets ? pole_offsets + group : NULL,
        .pitch = pitch,
    };
    const int index[3] = {0, j, k};
    EACH_AXIS {
        row.profiles[axis] = (const real *)tables->profiles.data +
                             profile_start(layout, axis, field, 0) + index[axis];
        row.profile_pitch[axis] = profile_length(layout, axis);
        const int64_t vector = layout_cpml_plane(layout, axis, k) +
                               layout_cpml_group(layout, axis, 0, j) * CPML_VALUES + 2L * field;
        if (axis == 0 || slab_has(layout->slabs[axis], index[axis]))
            row.cpml[axis] = (real *)grid->state.data + vector * CPU_LANES;
    }
    return row;
}

SHARED_INLINE real profile_at(const struct row *row, int axis, int quantity, int64_t i) {
    return row->profiles[axis][quantity * row->profile_pitch[axis] + (axis == 0 ? i : 0)];
}

// d[axis][m] is the difference along `axis` of the component m + 1 places after it.
SHARED_INLINE void take_differences(const struct row *row, enum field field, int64_t first,
                                    real d[3][2][CPU_LANES]) {
    EACH_AXIS {
        const int64_t u = (axis + 1) % 3 * row->pitch + first;
        const int64_t w = (axis + 2) % 3 * row->pitch + first;
        const real *ahead = field == FIELD_H ? row->beside[axis] : row->other;
        const real *behind = field == FIELD_H ? row->other : row->beside[axis];
        EACH_LANE {
            d[axis][0][lane] = ahead[u + lane] - behind[u + lane];
            d[axis][1][lane] = ahead[w + lane] - behind[w + lane];
        }
    }
}

SHARED_INLINE void absorb(const struct row *row, int axis, int64_t slot, int64_t first,
                          real d[2][CPU_LANES]) {
    real *psi = row->cpml[axis] + slot * CPML_VALUES * CPU_LANES;
    EACH_LANE {
        const real keep = profile_at(row, axis, CPML_KEEP, first + lane);
        const real gain = profile_at(row, axis, CPML_GAIN, first + lane);
        d[0][lane] += psi[lane] = cpml_memory(psi[lane], keep, gain, d[0][lane]);
        d[1][lane] += psi[CPU_LANES + lane] =
            cpml_memory(psi[CPU_LANES + lane], keep, gain, d[1][lane]);
    }
}

SHARED_INLINE const real *mixture_vectors(const struct cpu_grid *grid, enum field field,
                                          uint32_t tag) {
    return (const real *)grid->tables.coefficients.fields[field].data +
           (int64_t)(tag & TAG_MIXTURE) * MIXTURE_VECTORS * CPU_LANES;
}

#define CURL_OPERANDS                                                                              \
    d[(axis + 1) % 3][0][lane], profile_at(row, (axis + 1) % 3, INVERSE_SPACING, first + lane),    \
        d[(axis + 2) % 3][1][lane], profile_at(row, (axis + 2) % 3, INVERSE_SPACING, first + lane)

SHARED_INLINE void update_h(const struct cpu_grid *grid, const struct row *row, int column,
                            real d[3][2][CPU_LANES]) {
    const int64_t first = (int64_t)column * CPU_LANES;
    if (row->tags[column] & TAG_MAGNETIC) {
        const real *mixture = mixture_vectors(grid, FIELD_H, row->tags[column]);
        EACH_AXIS {
            real *h = row->updated + axis * row->pitch + first;
            EACH_LANE h[lane] =
                faraday_magnetic(h[lane], mixture[(MIXTURE_KEEP + axis) * CPU_LANES + lane],
                                 mixture[(MIXTURE_GAIN + axis) * CPU_LANES + lane], CURL_OPERANDS);
        }
        return;
    }
    EACH_AXIS {
        real *h = row->updated + axis * row->pitch + first;
        EACH_LANE h[lane] = faraday(h[lane], CURL_OPERANDS);
    }
}

// Steps one pole of one component, and takes its dp from the current.
SHARED_INLINE void polarise(const real *term, int axis, const real *e, real *p, real *current) {
    const real *weight = term + (int64_t)(TERM_WEIGHTS + axis) * CPU_LANES;
    const real *of_p = term + (int64_t)TERM_DP * CPU_LANES;
    const real *of_q = term + (int64_t)TERM_DQ * CPU_LANES;
    if (of_p[TERM_ORDER] == 1) {
        EACH_LANE {
            const real dp =
                pole_increment(of_p[FROM_P], p[lane], 0, 0, of_p[FROM_U], weight[lane] * e[lane]);
            p[lane] += dp;
            current[lane] -= dp;
        }
        return;
    }
    real *q = p + 3L * CPU_LANES;
    EACH_LANE {
        const real u = weight[lane] * e[lane];
        const real dp =
            pole_increment(of_p[FROM_P], p[lane], of_p[FROM_Q], q[lane], of_p[FROM_U], u);
        q[lane] += pole_increment(of_q[FROM_P], p[lane], of_q[FROM_Q], q[lane], of_q[FROM_U], u);
        p[lane] += dp;
        current[lane] -= dp;
    }
}

SHARED_INLINE void update_poles(const struct cpu_grid *grid, const struct row *row, int column,
                                real current[3][CPU_LANES]) {
    const struct coefficients *coefficients = &grid->tables.coefficients;
    const struct term_range *ranges = coefficients->term_ranges.data;
    const struct term_range range = ranges[row->tags[column] & TAG_MIXTURE];
    real *state = (real *)grid->state.data +
                  (grid->tables.layout.pole_start + 3L * row->pole_offsets[column]) * CPU_LANES;
    for (int64_t n = range.first; n < range.first + range.count; n++) {
        const real *term = (const real *)coefficients->terms.data + n * TERM_VECTORS * CPU_LANES;
        EACH_AXIS polarise(term, axis,
                           row->updated + axis * row->pitch + (int64_t)column * CPU_LANES,
                           state + (int64_t)axis * CPU_LANES, current[axis]);
        state += (int64_t)term[TERM_DP * CPU_LANES + TERM_ORDER] * 3 * CPU_LANES;
    }
}

SHARED_INLINE void update_e(const struct cpu_grid *grid, const struct row *row, int column,
                            real d[3][2][CPU_LANES]) {
    const int64_t first = (int64_t)column * CPU_LANES;
    real current[3][CPU_LANES];
    EACH_AXIS {
        EACH_LANE current[axis][lane] = curl(CURL_OPERANDS);
    }
    if (row->tags[column] & TAG_POLES)
        update_poles(grid, row, column, current);
    const real *mixture = mixture_vectors(grid, FIELD_E, row->tags[column]);
    EACH_AXIS {
        real *e = row->updated + axis * row->pitch + first;
        EACH_LANE e[lane] =
            ampere(e[lane], mixture[(MIXTURE_KEEP + axis) * CPU_LANES + lane],
                   mixture[(MIXTURE_GAIN + axis) * CPU_LANES + lane], current[axis][lane]);
    }
}

SHARED_INLINE void update_groups(const struct cpu_grid *grid, enum field field, int j, int k) {
    const struct row row = find_row(grid, field, j, k);
    const struct slab slab = grid->tables.layout.slabs[0];
    for (int column = 0; column < slab.end; column++) {
        const int64_t first = (int64_t)column * CPU_LANES;
        real d[3][2][CPU_LANES];
        take_differences(&row, field, first, d);
        if (column < slab.low || column >= slab.high)
            absorb(&row, 0, slab_rank(slab, column), first, d[0]);
        if (row.cpml[1])
            absorb(&row, 1, column, first, d[1]);
        if (row.cpml[2])
            absorb(&row, 2, column, first, d[2]);
        if (field == FIELD_H)
            update_h(grid, &row, column, d);
        else
            update_e(grid, &row, column, d);
    }
}

SHARED_INLINE void serve_sites(const struct cpu_grid *grid, enum field field, int j, int k,
                               int step) {
    const struct drive_table *drives = &grid->tables.drives;
    const struct sites *taps = &grid->tables.taps.sites;
    const int64_t pitch = (int64_t)grid->tables.layout.row_groups * CPU_LANES;
    const int64_t run = site_run(&grid->tables.layout, field, j, k);
    real *row = row_start(grid, j, k);

    const int64_t *first = (const int64_t *)drives->sites.runs.data + run;
    for (int64_t n = first[0]; n < first[1]; n++) {
        const struct site *site = (const struct site *)drives->sites.sites.data + n;
        row[site->component * pitch + site->i] +=
            drive_sum(site, drives->weights.data, drives->signals.data,
                      (const real *)grid->signals.data + step * grid->signal_count);
    }
    first = (const int64_t *)taps->runs.data + run;
    for (int64_t n = first[0]; n < first[1]; n++) {
        const struct site *site = (const struct site *)taps->sites.data + n;
        ((real *)grid->tapped.data)[step * taps->count + n] =
            row[site->component * pitch + site->i];
    }
}

// The two spare cells of a periodic row: E's first cell after its last, H's last before its first.
static void wrap_row(const struct cpu_grid *grid, enum field field, int j, int k) {
    const int64_t pitch = (int64_t)grid->tables.layout.row_groups * CPU_LANES;
    const int64_t count = grid->tables.layout.cells[0];
    for (int axis = 1; axis < 3; axis++) {
        real *values = row_start(grid, j, k) + (3 * (int)field + axis) * pitch;
        if (field == FIELD_E)
            values[count] = values[0];
        else
            values[-1] = values[count - 1];
    }
}

SHARED_INLINE void update_row(const struct cpu_grid *grid, enum field field, int j, int k,
                              int step) {
    update_groups(grid, field, j, k);
    serve_sites(grid, field, j, k, step);
    if (grid->tables.layout.periodic[0])
        wrap_row(grid, field, j, k);
}

VECTORISED static void update_rows(const struct cpu_grid *grid, struct cpu_rows rows,
                                   enum cpu_update update, int step) {
    for (int j = rows.begin; j < rows.end; j++) {
        if (update & UPDATE_H)
            update_row(grid, FIELD_H, j, rows.k, step);
        if (update & UPDATE_E)
            update_row(grid, FIELD_E, j, rows.k, step);
    }
}

static void gather_channels(const struct cpu_grid *grid, int step, double *channels) {
    const struct tap_table *taps = &grid->tables.taps;
    const real *tapped = (const real *)grid->tapped.data + step * taps->sites.count;
    for (int64_t channel = 0; channel < grid->channel_count; channel++)
        channels[channel] = channel_sum((const int64_t *)taps->first_terms.data + channel,
                                        taps->terms.data, tapped);
}

SHARED_INLINE const real *energy_widths(const struct cpu_grid *grid, int component, int axis) {
    return (const real *)grid->tables.profiles.data +
           profile_start(&grid->tables.layout, axis, profile_field_of(component, axis),
                         ENERGY_WIDTH);
}

VECTORISED static double row_energy(const struct cpu_grid *grid, int j, int k) {
    const struct layout *layout = &grid->tables.layout;
    const uint32_t *tags =
        (const uint32_t *)grid->tables.mixtures.tags.data + layout_group(layout, 0, j, k);
    double sums[CPU_LANES] = {0};
    for (int component = 0; component < COMPONENTS; component++) {
        const real *values =
            row_start(grid, j, k) + (int64_t)component * layout->row_groups * CPU_LANES;
        const real *widths = energy_widths(grid, component, 0);
        const double area =
            (double)energy_widths(grid, component, 1)[j] * energy_widths(grid, component, 2)[k];
        for (int64_t column = 0; column < layout->slabs[0].end; column++) {
            const bool vacuum = component >= HX && !(tags[column] & TAG_MAGNETIC);
            const real *mixture = (vacuum ? mixture_vectors(grid, FIELD_E, 0)
                                          : mixture_vectors(grid, component / 3, tags[column])) +
                                  (int64_t)(component % 3) * CPU_LANES;
            EACH_LANE {
                const real value = values[column * CPU_LANES + lane];
                const real weight = energy_weight(mixture[MIXTURE_KEEP * CPU_LANES + lane],
                                                  mixture[MIXTURE_GAIN * CPU_LANES + lane]);
                sums[lane] += area * widths[column * CPU_LANES + lane] * (value * value * weight);
            }
        }
    }
    double sum = 0;
    for (int lane = 0; lane < CPU_LANES; lane++)
        sum += sums[lane];
    return sum;
}

static double sample(const struct cpu_grid *grid, const struct lattice *lattice, int64_t point) {
    return lattice_sample(grid->state.data, (struct tapped_groups){0}, &grid->tables.layout,
                          lattice, point);
}

static void sample_frame(const struct cpu_grid *grid, const struct frame_task *task, int64_t n,
                         void *values) {
    const struct series_entry *series = task->series;
    const struct lattice lattice = unpack_lattice(&series->lattice, grid->tables.stencils.data);
    const int64_t point = task->fragment.first_point + n;
    real *held =
        lattice.component >= HX ? (real *)grid->held.data + series->first_held + point : NULL;
    const real value =
        frame_value((real)sample(grid, &lattice, point), held, task->hold, series->scale);
    if (values)
        ((real *)values)[n] = value;
}

const struct cpu_routines ROUTINES = {update_rows, gather_channels, row_energy, sample,
                                      sample_frame};
