#include "tests/kernels/random_problem.h"

#include "common/checked.h"

#include <math.h>
#include <stdlib.h>

enum { POLES = 5, SIGNALS = 7, CHANNELS = 40, MOST_SHARES = 3 };

void *zeroed(int64_t count, size_t bytes) {
    void *data = calloc((size_t)size_max(count, 1), bytes);
    if (!data)
        abort();
    return data;
}

int64_t random_below(struct random *random, int64_t count) {
    random->state = random->state * 6364136223846793005U + 1442695040888963407U;
    const uint64_t mixed = (random->state ^ random->state >> 29) * 0xbf58476d1ce4e5b9U;
    return (int64_t)((mixed >> 20) % (uint64_t)size_max(count, 1));
}

double random_between(struct random *random, double low, double high) {
    return low + (high - low) * (double)random_below(random, 1 << 30) / (1 << 30);
}

static bool one_in(struct random *random, int64_t count) {
    return random_below(random, count) == 0;
}

int64_t problem_cells(const struct problem *problem) {
    return problem->axes[0].cells * problem->axes[1].cells * problem->axes[2].cells;
}

static struct profile even_profile(int64_t cells) {
    double *values = zeroed(4 * cells, sizeof *values);
    const struct profile profile = {values, values + cells, values + 2 * cells, values + 3 * cells};
    for (int64_t i = 0; i < cells; i++) {
        profile.inverse_spacing[i] = 0.5;
        profile.energy_width[i] = 2;
    }
    return profile;
}

struct problem empty_problem(const int64_t cells[3]) {
    struct problem problem = {.class_count = 1, .classes = zeroed(1, sizeof(struct cell_class))};
    for (int axis = 0; axis < 3; axis++) {
        problem.axes[axis] = (struct axis){
            .cells = cells[axis], .e = even_profile(cells[axis]), .h = even_profile(cells[axis])};
        problem.axes[axis].e.inverse_spacing[0] = 0;
    }
    problem.classes[0] =
        (struct cell_class){.keep = {1, 1, 1, 1, 1, 1}, .gain = {1, 1, 1, 1, 1, 1}};
    problem.class_of = zeroed(problem_cells(&problem), sizeof(uint32_t));
    return problem;
}

static void vary_profile(struct random *random, const struct axis *axis, struct profile *profile,
                         bool graded) {
    for (int64_t i = 0; i < axis->cells; i++) {
        const bool absorbs = i < axis->layers[0] || i >= axis->cells - axis->layers[1];
        profile->inverse_spacing[i] = graded || absorbs ? random_between(random, 0.3, 0.5) : 0.5;
        profile->cpml_keep[i] = absorbs ? random_between(random, 0.3, 0.95) : 0;
        profile->cpml_gain[i] = absorbs ? 0.9 * (profile->cpml_keep[i] - 1) : 0;
        profile->energy_width[i] = absorbs ? 0 : random_between(random, 1, 3);
    }
}

// Each face is CPML, PEC or PMC, or the axis is periodic or invariant.
static void vary_axis(struct random *random, struct axis *axis) {
    axis->periodic = one_in(random, 4);
    for (int side = 0; side < 2 && !axis->periodic; side++) {
        const int64_t most = size_min(one_in(random, 6) ? 30 : 12, (axis->cells - 1) / 2);
        axis->layers[side] = one_in(random, 3) ? 0 : random_below(random, most + 1);
    }
    const bool graded = one_in(random, 3);
    vary_profile(random, axis, &axis->e, graded);
    vary_profile(random, axis, &axis->h, graded);
    if (!axis->periodic && (axis->cells == 1 || one_in(random, 2)))
        axis->e.inverse_spacing[0] = 0;
    if (!axis->periodic && (axis->cells == 1 || one_in(random, 3)))
        axis->h.inverse_spacing[axis->cells - 1] = 0;
}

static void add_poles(struct random *random, struct problem *problem) {
    problem->pole_count = POLES;
    problem->poles = zeroed(POLES, sizeof(struct pole));
    problem->shares = zeroed(problem->class_count * MOST_SHARES, sizeof(struct pole_share));
    for (int n = 0; n < POLES; n++) {
        const double rate = random_between(random, 0.01, 0.2);
        problem->poles[n] = n % 2 ? (struct pole){1, {{-rate}}, {rate}}
                                  : (struct pole){2, {{-0.02, rate}, {-rate, -0.1}}, {0.01, rate}};
    }
    for (int64_t n = 1; n < problem->class_count; n++) {
        struct cell_class *class = &problem->classes[n];
        class->first_share = (int32_t)problem->share_count;
        for (int32_t pole = 0; pole < POLES && class->share_count < MOST_SHARES; pole++) {
            if (!one_in(random, 4))
                continue;
            struct pole_share *share = &problem->shares[problem->share_count++];
            share->pole = pole;
            for (int axis = 0; axis < 3; axis++)
                share->weight[axis] = random_between(random, 0, 1);
            class->share_count++;
        }
    }
}

static void add_classes(struct random *random, struct problem *problem) {
    const struct cell_class vacuum = problem->classes[0];
    free(problem->classes);
    problem->class_count = one_in(random, 8) ? 70000 : 2 + random_below(random, 20);
    problem->classes = zeroed(problem->class_count, sizeof vacuum);
    const bool magnetic = one_in(random, 3);
    for (int64_t n = 0; n < problem->class_count; n++) {
        struct cell_class *class = &problem->classes[n];
        *class = vacuum;
        const int varied = n == 0 && one_in(random, 2) ? 0 : magnetic && one_in(random, 2) ? 6 : 3;
        for (int component = 0; component < varied; component++) {
            const bool metal = n > 1 && component < HX && one_in(random, 10);
            class->keep[component] = metal ? 0 : random_between(random, 0.9, 1);
            class->gain[component] = metal ? 0 : random_between(random, 0.3, 1);
        }
    }
    if (one_in(random, 3))
        add_poles(random, problem);
}

// Boxes of one class, and boxes of noise.
static void add_boxes(struct random *random, struct problem *problem, int most) {
    for (int boxes = (int)random_below(random, most); boxes > 0; boxes--) {
        int64_t low[3];
        int64_t high[3];
        for (int axis = 0; axis < 3; axis++) {
            const int64_t cells = problem->axes[axis].cells;
            low[axis] = one_in(random, 3) ? 0 : random_below(random, cells);
            high[axis] =
                one_in(random, 3) ? cells : low[axis] + 1 + random_below(random, cells - low[axis]);
        }
        const bool noise = one_in(random, 3);
        const int64_t class = random_below(random, problem->class_count);
        for (int64_t k = low[2]; k < high[2]; k++)
            for (int64_t j = low[1]; j < high[1]; j++)
                for (int64_t i = low[0]; i < high[0]; i++)
                    problem
                        ->class_of[i + problem->axes[0].cells * (j + problem->axes[1].cells * k)] =
                        (uint32_t)(noise ? random_below(random, problem->class_count) : class);
    }
}

// Enough drives that every cell soon has a field; if sparse, all in one plane. Some sites are used
// twice, and some taps sit on a drive.
static void add_sites(struct random *random, struct problem *problem, bool sparse) {
    const int64_t cells = problem_cells(problem);
    const int64_t driven = sparse ? cells / problem->axes[2].cells : cells;
    problem->signal_count = SIGNALS;
    problem->drive_count = 3 + driven / 100;
    problem->drives = zeroed(problem->drive_count, sizeof(struct drive));
    for (int64_t n = 0; n < problem->drive_count; n++) {
        struct drive *drive = &problem->drives[n];
        *drive = n > 0 && one_in(random, 4)
                     ? problem->drives[random_below(random, n)]
                     : (struct drive){.cell = random_below(random, driven),
                                      .component = (int32_t)random_below(random, COMPONENTS)};
        drive->signal = (int32_t)random_below(random, SIGNALS);
        drive->weight = random_between(random, -1, 1);
    }
    problem->channel_count = sparse ? 3 : CHANNELS;
    problem->taps = zeroed(CHANNELS * 4L, sizeof(struct tap));
    for (int32_t channel = 0; channel < problem->channel_count; channel++) {
        for (int64_t taps = random_below(random, 5); taps > 0; taps--) {
            const int64_t cell =
                one_in(random, 4) ? problem->drives[random_below(random, problem->drive_count)].cell
                                  : random_below(random, cells);
            const int32_t component = (int32_t)random_below(random, COMPONENTS);
            problem->taps[problem->tap_count++] =
                (struct tap){cell, component, channel, random_between(random, -1, 1)};
        }
    }
}

// It draws on a copy of the generator, so the rest of a seed's problem does not depend on it.
static void add_specials(struct random random, struct lattice *lattice) {
    const int64_t *count = lattice->count, points = count[0] * count[1] * count[2];
    const int64_t rarity = 1 + random_below(&random, 8);
    lattice->specials = zeroed(points, sizeof *lattice->specials);
    for (int64_t point = 0; point < points && rarity < 7; point++) {
        if (random_below(&random, rarity) > 0)
            continue;
        struct special_point *special = &lattice->specials[lattice->special_count++];
        special->point = point;
        for (int corner = 0; corner < 8; corner++)
            if (lattice->points[0][point % count[0]].weight[corner % 2] != 0 &&
                lattice->points[1][point / count[0] % count[1]].weight[corner / 2 % 2] != 0 &&
                lattice->points[2][point / count[0] / count[1]].weight[corner / 4] != 0)
                special->weight[corner] = (float)random_between(&random, -1, 1);
    }
}

static struct lattice random_lattice(struct random *random, const struct problem *problem,
                                     int64_t most) {
    struct lattice lattice = {.component = (int32_t)random_below(random, COMPONENTS)};
    for (int axis = 0; axis < 3; axis++) {
        lattice.count[axis] = 1 + random_below(random, most);
        lattice.points[axis] = zeroed(lattice.count[axis], sizeof(struct stencil));
        for (int64_t end = 0; end < 2 * lattice.count[axis]; end++) {
            struct stencil *point = &lattice.points[axis][end / 2];
            point->index[end % 2] = (int32_t)random_below(random, problem->axes[axis].cells);
            point->weight[end % 2] = one_in(random, 4) ? 0 : random_between(random, 0, 1);
        }
    }
    add_specials(*random, &lattice);
    return lattice;
}

static void add_sums(struct random *random, struct problem *problem) {
    problem->sum_count = random_below(random, 3);
    problem->sums = zeroed(problem->sum_count, sizeof(struct fourier_sum));
    for (int64_t n = 0; n < problem->sum_count; n++) {
        struct fourier_sum *sum = &problem->sums[n];
        sum->every = one_in(random, 2) ? 12 : 5 + random_below(random, 6);
        sum->frequency_count = one_in(random, 6) ? 300 : 1 + random_below(random, 4);
        sum->frequencies = zeroed(sum->frequency_count, sizeof(double));
        for (int64_t f = 0; f < sum->frequency_count; f++)
            sum->frequencies[f] = random_between(random, 0, 0.1);
        sum->lattice = random_lattice(random, problem, 10);
    }
}

static void add_series(struct random *random, struct problem *problem) {
    problem->series_count = random_below(random, 4);
    problem->series = zeroed(problem->series_count, sizeof(struct frame_series));
    for (int64_t n = 0; n < problem->series_count; n++)
        problem->series[n] = (struct frame_series){
            random_lattice(random, problem, 6),
            one_in(random, 2) ? 1 : 2 + random_below(random, 11), random_between(random, 0.5, 2)};
}

// Cubes, slabs, rods, planes and lines.
static void choose_extent(struct random *random, int64_t total, int64_t cells[3]) {
    double share[3];
    double product = 1;
    int thick = 0;
    for (int axis = 0; axis < 3; axis++) {
        cells[axis] = !one_in(random, 6) ? 0 : one_in(random, 2) ? 1 : 2 + random_below(random, 6);
        share[axis] = random_between(random, 1, 4);
        product *= cells[axis] ? (double)cells[axis] : share[axis];
        thick += cells[axis] == 0;
    }
    for (int axis = 0; axis < 3; axis++)
        if (cells[axis] == 0)
            cells[axis] = size_min(
                1 + (int64_t)(share[axis] * pow((double)total / product, 1.0 / thick)), 400);
}

void random_fill(struct random *random, struct problem *problem, bool sparse) {
    add_classes(random, problem);
    add_boxes(random, problem, sparse ? 2 : 6);
    add_sites(random, problem, sparse);
    add_sums(random, problem);
    add_series(random, problem);
}

struct problem random_problem(struct random *random, int64_t cells, enum precision precision) {
    int64_t extent[3];
    choose_extent(random, cells, extent);
    struct problem problem = empty_problem(extent);
    problem.precision = precision;
    for (int axis = 0; axis < 3; axis++)
        vary_axis(random, &problem.axes[axis]);
    random_fill(random, &problem, one_in(random, 2));
    return problem;
}

struct lattice whole_lattice(const struct problem *problem, int component) {
    struct lattice lattice = {.component = component};
    for (int axis = 0; axis < 3; axis++) {
        lattice.count[axis] = problem->axes[axis].cells;
        lattice.points[axis] = zeroed(lattice.count[axis], sizeof(struct stencil));
        for (int32_t i = 0; i < lattice.count[axis]; i++)
            lattice.points[axis][i] = (struct stencil){{i, i}, {1, 0}};
    }
    return lattice;
}

void lattice_release(struct lattice *lattice) {
    for (int axis = 0; axis < 3; axis++)
        free(lattice->points[axis]);
    free(lattice->specials);
}

void problem_release(struct problem *problem) {
    for (int axis = 0; axis < 3; axis++) {
        free(problem->axes[axis].e.inverse_spacing);
        free(problem->axes[axis].h.inverse_spacing);
    }
    for (int64_t n = 0; n < problem->sum_count; n++) {
        lattice_release(&problem->sums[n].lattice);
        free(problem->sums[n].frequencies);
    }
    for (int64_t n = 0; n < problem->series_count; n++)
        lattice_release(&problem->series[n].lattice);
    void *arrays[] = {problem->class_of, problem->classes, problem->poles, problem->shares,
                      problem->drives,   problem->taps,    problem->sums,  problem->series};
    for (size_t n = 0; n < COUNT_OF(arrays); n++)
        free(arrays[n]);
}
