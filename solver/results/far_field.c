// Patterns, as arrays of [frequency][theta][phi].
#include "model/monitors/far_field.h"

#include "model/constants.h"
#include "model/monitors/excitation.h"
#include "model/sources/intensity.h"
#include "model/sources/plane_wave.h"
#include "model/sources/spectra.h"
#include "solver/results/amplitudes.h"
#include "solver/results/radiator.h"

#include <math.h>
#include <stdlib.h>

// A thread takes this many directions of one cone at a time.
enum { PIECE_DIRECTIONS = 128 };
// Complex multiplications between two heartbeats: a few seconds on one core.
static const int64_t heartbeat_cost = 2000000000;

// Every theta with every phi, in radians.
struct directions {
    const double *theta, *phi;
    int64_t theta_count, phi_count;
};

static bool radiate(const struct collection *collection, const struct radiator *radiator,
                    const struct directions *to, struct far_amplitude *fields) {
    const int64_t per_cone = size_ceil_div(to->phi_count, PIECE_DIRECTIONS);
    const int64_t pieces = per_cone * to->theta_count;
    const int64_t batch = size_ceil_div(heartbeat_cost, radiator_cost(radiator) * PIECE_DIRECTIONS);
    for (int64_t first = 0; first < pieces; first += batch) {
        const int64_t end = size_min(first + batch, pieces);
        bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (end - first > 1)
        for (int64_t piece = first; piece < end; piece++) {
            const int64_t t = piece / per_cone, p = piece % per_cone * PIECE_DIRECTIONS;
            ok = ok && radiator_cone(radiator, to->theta[t], &to->phi[p],
                                     size_min(PIECE_DIRECTIONS, to->phi_count - p),
                                     &fields[t * to->phi_count + p]);
        }
        if (!ok)
            return error_no_memory(collection->error);
        if (!collect_heartbeat(collection))
            return false;
    }
    return true;
}

static double squared_norm(const struct far_amplitude *field) {
    return creal(field->theta * conj(field->theta) + field->phi * conj(field->phi));
}

// The i-th zero of the Legendre polynomial P_n by Newton's method, as an angle, and its weight.
static double gauss_node(int n, int i, double *weight) {
    double x = cos(M_PI * (i + 0.75) / (n + 0.5)), slope = 1;
    for (int round = 0; round < 6; round++) {
        double value = 1, before = 0;
        for (int k = 1; k <= n; k++) {
            const double next = ((2 * k - 1) * x * value - (k - 1) * before) / k;
            before = value;
            value = next;
        }
        slope = n * (x * value - before) / (x * x - 1);
        x -= value / slope;
    }
    *weight = 2 / ((1 - x * x) * slope * slope);
    return acos(x);
}

// The mean of |r E|^2 over the sphere, by a rule that is exact for the pattern's harmonics. A wall
// leaves half of a symmetric pattern, so no node may lie on one: both counts are even, and phi is
// offset by half a step.
static bool mean_over_sphere(const struct collection *collection, const struct radiator *radiator,
                             double *mean) {
    const int rings = (radiator_degree(radiator) / 2 + 1) * 2, around = 2 * rings;
    double *theta = calloc(2 * (size_t)rings + (size_t)around, sizeof *theta);
    struct far_amplitude *fields = calloc((size_t)rings * (size_t)around, sizeof *fields);
    bool ok = (theta && fields) || error_no_memory(collection->error);
    if (ok) {
        double *weights = theta + rings, *phi = weights + rings;
        for (int t = 0; t < rings; t++)
            theta[t] = gauss_node(rings, t, &weights[t]);
        for (int p = 0; p < around; p++)
            phi[p] = 2 * M_PI * (p + 0.5) / around;
        ok = radiate(collection, radiator, &(struct directions){theta, phi, rings, around}, fields);
        *mean = 0;
        for (int64_t i = 0; i < (int64_t)rings * around; i++)
            *mean += weights[i / around] * squared_norm(&fields[i]) / (2 * around);
    }
    free(theta);
    free(fields);
    return ok;
}

struct patterns {
    const struct collection *collection;
    struct amplitude_reader reader;
    struct surface surface;
    double complex *panel_fields[12];
    double *power;   // out of the box, at each frequency
    double *radians; // theta, then phi
    struct directions directions;
    struct far_amplitude *fields; // at one frequency
    // The result's own arrays.
    double *directivity, *gain, *realized_gain, *rcs;
    double complex *e_theta, *e_phi;
};

// Graded cells change a plane wave's E on its way to the objects. This makes that good.
static double incident_factor(const struct setup *setup, const struct radiator *radiator,
                              double frequency) {
    const struct source *source = sole_plane_wave(&setup->plan->job);
    if (!source)
        return 1;
    const struct plane_wave *wave = source->details;
    return sqrt(radiator_inner_share(radiator, wave->direction) / carried_share(setup, frequency));
}

// The gains use the power through the box, which the grid conserves, so that a lossless antenna's
// gain is its directivity.
static void store_pattern(const struct patterns *patterns, int64_t f, double mean, double factor) {
    const struct collection *collection = patterns->collection;
    const struct setup *setup = collection->run->setup;
    const struct source *wave = sole_plane_wave(&setup->plan->job);
    const struct port_power ports = port_power(setup, &collection->monitor->frequencies, f);
    // A port's sums take in the start of a sine, which the steady state leaves out.
    const double efficiency =
        patterns->reader.is_steady ? NAN : patterns->power[f] / ports.accepted;
    const int64_t count = patterns->directions.theta_count * patterns->directions.phi_count;
    for (int64_t d = 0; d < count; d++) {
        const int64_t i = f * count + d;
        const double square = squared_norm(&patterns->fields[d]);
        patterns->e_theta[i] = factor * patterns->fields[d].theta;
        patterns->e_phi[i] = factor * patterns->fields[d].phi;
        patterns->directivity[i] = square / mean;
        patterns->gain[i] = square / mean * efficiency;
        patterns->realized_gain[i] = square / mean * patterns->power[f] / ports.available;
        if (wave)
            patterns->rcs[i] = 4 * M_PI * square * pow(factor / wave->amplitude, 2);
    }
}

static bool find_pattern(const struct patterns *patterns, int64_t f) {
    const struct collection *collection = patterns->collection;
    const struct plan *plan = collection->run->setup->plan;
    const struct series *frequencies = &collection->monitor->frequencies;
    const struct monitor_sums *medium = patterns->reader.sums;
    struct emission emission = {.grid = &plan->job.grid,
                                .surface = &patterns->surface,
                                .dt = plan->dt,
                                .frequency = series_at(frequencies, f),
                                .index = sqrt(medium->eps * medium->mu),
                                .impedance = IMPEDANCE_0 * sqrt(medium->mu / medium->eps)};
    if (isnan(patterns->power[f]) || !emission_is_resolved(&emission))
        return true;
    for (int p = 0; p < patterns->surface.panel_count; p++) {
        const int64_t points = panel_points(&patterns->surface.panels[p]);
        emission.e[p] = &patterns->panel_fields[p][f * points];
        emission.h[p] = &emission.e[p][frequencies->count * points];
    }
    struct radiator *radiator = radiator_create(&emission);
    if (!radiator)
        return error_no_memory(collection->error);
    double mean;
    const bool ok = mean_over_sphere(collection, radiator, &mean) &&
                    radiate(collection, radiator, &patterns->directions, patterns->fields);
    if (ok)
        store_pattern(patterns, f, mean,
                      incident_factor(collection->run->setup, radiator, emission.frequency));
    radiator_destroy(radiator);
    return ok;
}

static bool add_angles(const struct collection *collection, const char *name,
                       const struct series *angles, double *radians) {
    double *degrees = collect_dimension(collection, name, "degree", angles->count);
    for (int64_t i = 0; degrees && i < angles->count; i++) {
        degrees[i] = series_at(angles, i);
        radians[i] = fmod(degrees[i], 360) * M_PI / 180;
    }
    return degrees != NULL;
}

static bool add_arrays(struct patterns *patterns) {
    const struct collection *to = patterns->collection;
    const unsigned all = 7;
    patterns->directivity = collect_array(to, "directivity", NULL, RESULT_FLOAT64, all);
    patterns->gain = collect_array(to, "gain", NULL, RESULT_FLOAT64, all);
    patterns->realized_gain = collect_array(to, "realized_gain", NULL, RESULT_FLOAT64, all);
    patterns->rcs = collect_array(to, "rcs", "m^2", RESULT_FLOAT64, all);
    patterns->e_theta = collect_array(to, "Etheta", "V", RESULT_COMPLEX128, all);
    patterns->e_phi = collect_array(to, "Ephi", "V", RESULT_COMPLEX128, all);
    return patterns->directivity && patterns->gain && patterns->realized_gain && patterns->rcs &&
           patterns->e_theta && patterns->e_phi;
}

static bool prepare(struct patterns *patterns) {
    const struct collection *collection = patterns->collection;
    const struct far_field *far = collection->monitor->details;
    const int64_t thetas = far->theta.count, phis = far->phi.count;
    patterns->power = calloc((size_t)collection->monitor->frequencies.count, sizeof(double));
    patterns->radians = calloc((size_t)(thetas + phis), sizeof(double));
    patterns->fields = calloc((size_t)(thetas * phis), sizeof *patterns->fields);
    if (!patterns->power || !patterns->radians || !patterns->fields)
        return error_no_memory(collection->error);
    patterns->directions =
        (struct directions){patterns->radians, patterns->radians + thetas, thetas, phis};
    return add_angles(collection, "theta", &far->theta, patterns->radians) &&
           add_angles(collection, "phi", &far->phi, patterns->radians + thetas) &&
           add_arrays(patterns);
}

static bool read_surface(struct patterns *patterns) {
    for (int p = 0; p < patterns->surface.panel_count; p++) {
        const struct panel *panel = &patterns->surface.panels[p];
        patterns->panel_fields[p] = amplitudes_read_panel(&patterns->reader, panel);
        if (!patterns->panel_fields[p] ||
            !add_panel_power(patterns->collection, &patterns->surface, panel,
                             patterns->panel_fields[p], patterns->power, NULL))
            return false;
    }
    amplitudes_judge(&patterns->reader);
    return true;
}

bool collect_far_field(const struct collection *collection) {
    const struct far_field *far = collection->monitor->details;
    struct patterns patterns = {.collection = collection,
                                .reader = amplitudes_begin(collection),
                                .surface =
                                    surface_of(&far->box, &collection->run->setup->plan->job.grid)};
    bool ok = prepare(&patterns) && read_surface(&patterns);
    for (int64_t f = 0; ok && f < collection->monitor->frequencies.count; f++)
        ok = find_pattern(&patterns, f);
    for (int p = 0; p < patterns.surface.panel_count; p++)
        free(patterns.panel_fields[p]);
    amplitudes_free(&patterns.reader);
    free(patterns.power);
    free(patterns.radians);
    free(patterns.fields);
    return ok;
}
