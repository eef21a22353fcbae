// problem.h, read as plainly as possible and in double: one array for each quantity, no layout.
#include "tests/kernels/outcome.h"

#include <math.h>
#include <stdlib.h>

struct reference {
    const struct problem *problem;
    int64_t cells;
    double *fields; // [component][cell]
    double *psi;    // [component][axis][cell]
    double *poles;  // [cell][pole][axis][p, q]
};

static int64_t stride(const struct problem *problem, int axis) {
    return (axis > 0 ? problem->axes[0].cells : 1) * (axis > 1 ? problem->axes[1].cells : 1);
}

static int64_t index_along(const struct problem *problem, int axis, int64_t cell) {
    return cell / stride(problem, axis) % problem->axes[axis].cells;
}

// d(other field's component `of`)/d(axis), for the update of `component`.
static double derivative(struct reference *run, int component, int of, int axis, int64_t cell) {
    const struct axis *line = &run->problem->axes[axis];
    const int sign = component < HX ? -1 : 1;
    const double *field = run->fields + ((component < HX ? HX : EX) + of) * run->cells;
    const int64_t i = index_along(run->problem, axis, cell);
    const int64_t next = line->periodic ? (i + sign + line->cells) % line->cells : i + sign;
    const double beside =
        next < 0 || next == line->cells ? 0 : field[cell + (next - i) * stride(run->problem, axis)];
    const double d = sign * (beside - field[cell]);
    const struct profile *profile = component < HX ? &line->e : &line->h;
    double *psi = &run->psi[(component * 3 + axis) * run->cells + cell];
    *psi = profile->cpml_keep[i] * *psi + profile->cpml_gain[i] * d;
    return (d + *psi) * profile->inverse_spacing[i];
}

static double polarise(struct reference *run, const struct cell_class *class, int axis,
                       int64_t cell) {
    double total = 0;
    for (int32_t n = 0; n < class->share_count; n++) {
        const struct pole_share *share = &run->problem->shares[class->first_share + n];
        const struct pole *pole = &run->problem->poles[share->pole];
        double *x = run->poles + ((cell * run->problem->pole_count + share->pole) * 3 + axis) * 2;
        const double u = share->weight[axis] * run->fields[axis * run->cells + cell];
        const double dp = pole->state[0][0] * x[0] + pole->state[0][1] * x[1] + pole->input[0] * u;
        x[1] += pole->state[1][0] * x[0] + pole->state[1][1] * x[1] + pole->input[1] * u;
        x[0] += dp;
        total += dp;
    }
    return total;
}

static void update(struct reference *run, int first_component, int64_t step) {
    const struct problem *problem = run->problem;
    for (int component = first_component; component < first_component + 3; component++) {
        const int u = (component + 1) % 3;
        const int w = (component + 2) % 3;
        for (int64_t cell = 0; cell < run->cells; cell++) {
            const struct cell_class *class = &problem->classes[problem->class_of[cell]];
            const double curl =
                derivative(run, component, w, u, cell) - derivative(run, component, u, w, cell);
            const double push =
                component < HX ? curl - polarise(run, class, component, cell) : -curl;
            double *value = &run->fields[component * run->cells + cell];
            *value = class->keep[component] * *value + class->gain[component] * push;
        }
    }
    for (const struct drive *drive = problem->drives;
         drive < problem->drives + problem->drive_count; drive++)
        if (drive->component / 3 == first_component / 3)
            run->fields[drive->component * run->cells + drive->cell] +=
                drive->weight * test_signal(step, drive->signal);
}

static double sample(const struct reference *run, const struct lattice *lattice, int64_t point) {
    const float *special = NULL;
    for (int64_t n = 0; n < lattice->special_count; n++)
        if (lattice->specials[n].point == point)
            special = lattice->specials[n].weight;
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int64_t cell = 0;
        int64_t rest = point;
        for (int axis = 0; axis < 3; rest /= lattice->count[axis++]) {
            const struct stencil *stencil = &lattice->points[axis][rest % lattice->count[axis]];
            weight *= stencil->weight[corner >> axis & 1];
            cell += stencil->index[corner >> axis & 1] * stride(run->problem, axis);
        }
        sum += (special ? special[corner] : weight) *
               run->fields[lattice->component * run->cells + cell];
    }
    return sum;
}

static void add_to_sums(const struct reference *run, int64_t steps_done, double *values) {
    for (int64_t n = 0; n < run->problem->sum_count; n++) {
        const struct fourier_sum *sum = &run->problem->sums[n];
        const int64_t points =
            sum->lattice.count[0] * sum->lattice.count[1] * sum->lattice.count[2];
        const double time = (double)steps_done - (sum->lattice.component >= HX ? 0.5 : 0);
        for (int64_t point = 0; point < points && steps_done % sum->every == 0; point++) {
            const double field = sample(run, &sum->lattice, point);
            for (int64_t f = 0; f < sum->frequency_count; f++) {
                values[2 * (f * points + point)] +=
                    field * cos(2 * M_PI * sum->frequencies[f] * time);
                values[2 * (f * points + point) + 1] -=
                    field * sin(2 * M_PI * sum->frequencies[f] * time);
            }
        }
        values += 2 * points * sum->frequency_count;
    }
}

// Called on both sides of a step: E counts before it, and H by half on either side.
static void add_to_frames(const struct reference *run, int64_t steps, int64_t step, bool before,
                          double *values) {
    for (int64_t n = 0; n < run->problem->series_count; n++) {
        const struct frame_series *series = &run->problem->series[n];
        const int64_t *count = series->lattice.count;
        const double share = series->lattice.component >= HX ? 0.5 : before;
        for (int64_t point = 0; point < count[0] * count[1] * count[2] && step % series->every == 0;
             point++)
            values[frame_start(run->problem, steps, n, step) + point] +=
                share * series->scale * sample(run, &series->lattice, point);
    }
}

static double energy(const struct reference *run) {
    double total = 0;
    for (int64_t n = 0; n < COMPONENTS * run->cells; n++) {
        const int component = (int)(n / run->cells);
        const int64_t cell = n % run->cells;
        const struct cell_class *class = &run->problem->classes[run->problem->class_of[cell]];
        double weight = class->gain[component] > 0
                            ? (1 + class->keep[component]) / (2 * class->gain[component])
                            : 1;
        for (int axis = 0; axis < 3; axis++) {
            const struct axis *line = &run->problem->axes[axis];
            const bool at_centre = component < HX ? axis == component : axis != component - HX;
            weight *=
                (at_centre ? line->h : line->e).energy_width[index_along(run->problem, axis, cell)];
        }
        total += weight * run->fields[n] * run->fields[n];
    }
    return total;
}

struct outcome reference_outcome(const struct problem *problem, int64_t steps) {
    struct outcome outcome = outcome_create(problem, steps);
    const int64_t cells = problem_cells(problem);
    struct reference run = {problem, cells, outcome.values[FIELDS],
                            zeroed(cells * COMPONENTS * 3, sizeof(double)),
                            zeroed(cells * problem->pole_count * 6, sizeof(double))};
    for (int64_t step = 0; step < steps; step++) {
        add_to_frames(&run, steps, step, true, outcome.values[FRAMES]);
        update(&run, HX, step);
        update(&run, EX, step);
        add_to_frames(&run, steps, step, false, outcome.values[FRAMES]);
        for (const struct tap *tap = problem->taps; tap < problem->taps + problem->tap_count; tap++)
            outcome.values[CHANNELS][step * problem->channel_count + tap->channel] +=
                tap->weight * run.fields[tap->component * cells + tap->cell];
        add_to_sums(&run, step + 1, outcome.values[SUMS]);
    }
    outcome.values[ENERGY][0] = energy(&run);
    free(run.psi);
    free(run.poles);
    return outcome;
}
