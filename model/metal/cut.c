#include "model/metal/cut.h"

#include "model/array.h"
#include "model/metal/passage.h"
#include "model/metal/rims.h"

#include <math.h>

// A smaller open share is closed, and one this close to whole is whole.
static const double least_open = 1e-3;
// A thin strip's current is singular at its rim, down to this share of its thickness.
static const double stopping_distance = 1.0 / 290;
enum { MOST_BREAKS = 18 };

struct cutter {
    const struct site *site;
    struct cut *cut;
    struct ridges *ridges;
};

// The lines across an edge at one point, which lead to the middles of its four faces.
struct arms {
    struct chords chords[2]; // along the next two axes; none on an invariant one
};

static double tidy(double share) {
    return share < least_open ? 0 : fabs(share - 1) < least_open ? 1 : share;
}

static void add_ridge(const struct cutter *cutter, struct ridge ridge) {
    if (fabs(ridge.gauge - 1) > 0.01 && cutter->ridges->count < MOST_RIDGES)
        cutter->ridges->items[cutter->ridges->count++] = ridge;
}

// To the samples on both sides of a sheet, at one end of a line that lies in it.
static void add_rim_ridges(const struct cutter *cutter, int along, int end, int normal,
                           enum component component, double gauge) {
    for (int side = 0; side < 2; side++) {
        struct ridge ridge = {.component = component, .gauge = gauge};
        ridge.offset[along] = end;
        ridge.offset[normal] = side - 1;
        add_ridge(cutter, ridge);
    }
}

static void find_arms(const struct site *site, int a, double at, struct arms *arms) {
    for (int turn = 0; turn < 2; turn++) {
        struct line line = {.axis = (a + 1 + turn) % 3};
        line.planes[a] = OFF_PLANE;
        line.point[a] = at;
        arms->chords[turn].count = 0;
        if (!site->scene->invariant[line.axis])
            find_chords(site, &line, &arms->chords[turn]);
    }
}

static bool has_slanted_film(const struct chords *chords, int axis, double from, double to) {
    for (const struct chord *film = chords->items; film < chords->items + chords->count; film++)
        if (film->is_film && film->ends[1].at > from && film->ends[0].at < to &&
            !(is_along(film->ends[0].normal, axis) && is_along(film->ends[1].normal, axis)))
            return true;
    return false;
}

// An edge links its four faces, so it must be closed if a film parts any two of them. A film at
// right angles to an axis counts by its middle, so that it closes one plane of edges and not two.
static const struct chord *find_parting_film(const struct site *site, int a,
                                             const struct chords *own, const struct arms *arms) {
    bool slanted = has_slanted_film(own, a, site->lines[a][0], site->lines[a][1]);
    for (int turn = 0; turn < 2; turn++) {
        const int u = (a + 1 + turn) % 3;
        slanted |= has_slanted_film(&arms->chords[turn], u, site->lines[u][0] - site->widths[u][0],
                                    site->lines[u][1]);
    }
    for (int turn = 0; turn < 2; turn++) {
        const int u = (a + 1 + turn) % 3;
        const double node = site->lines[u][0] - site_slack(site, u);
        const double from = node - site->widths[u][0] / 2, to = node + site->widths[u][1] / 2;
        for (int i = 0; i < arms->chords[turn].count; i++) {
            const struct chord *chord = &arms->chords[turn].items[i];
            if (slanted ? chord->ends[1].at >= from && chord->ends[0].at < to
                        : chord->is_film && chord_middle(chord) >= from && chord_middle(chord) < to)
                return chord;
        }
    }
    return NULL;
}

// The share of the next cell on one side that a chord through the node covers. It is 1 or more if
// the metal goes on.
static double cover_of(const struct site *site, int u, const struct chord *chord, int side) {
    return (side ? 1 : -1) * (chord->ends[side].at - site->lines[u][0]) / site->widths[u][side];
}

static bool ends_in_flat_face(const struct site *site, int u, const struct chord *chord, int side) {
    const struct layer *layer = &site->scene->layers[chord->ends[side].layer];
    return cover_of(site, u, chord, side) < 1 - least_open && !chord->is_film &&
           is_along(chord->ends[side].normal, u) && layer->form.kind == FORM_BODY &&
           layer->object.shape != &sphere_shape && layer->object.shape != &cylinder_shape;
}

// Gauges the samples around a closed edge that is the last in a right-angled corner.
static bool gauge_corners(const struct cutter *cutter, int a, const struct chord *const across[2]) {
    const struct site *site = cutter->site;
    const int axes[2] = {(a + 1) % 3, (a + 2) % 3};
    bool found = false;
    for (int corner = 0; across[0] && across[1] && corner < 4; corner++) {
        const int sides[2] = {corner % 2, corner / 2};
        if (!ends_in_flat_face(site, axes[0], across[0], sides[0]) ||
            !ends_in_flat_face(site, axes[1], across[1], sides[1]))
            continue;
        double lengths[2], covers[2];
        for (int i = 0; i < 2; i++) {
            lengths[i] = site->widths[axes[i]][sides[i]];
            covers[i] = greater(cover_of(site, axes[i], across[i], sides[i]), 0);
        }
        for (int i = 0; i < 6; i++) { // on each side a face, and the edges at its two ends
            struct ridge ridge = {.component = i < 2 ? HX + axes[1 - i] : EX + axes[i % 2],
                                  .gauge = gauge_corner(lengths, covers)};
            ridge.offset[axes[i % 2]] = sides[i % 2] - 1;
            ridge.offset[a] = i >= 4;
            add_ridge(cutter, ridge);
        }
        found = true;
    }
    return found;
}

// The end of a chord that is nearest to the node, or NULL.
static const struct chord_end *nearest_surface(const struct chords *chords, double node,
                                               double *thickness) {
    const struct chord_end *nearest = NULL;
    for (int i = 0; i < 2 * chords->count; i++) {
        const struct chord *chord = &chords->items[i / 2];
        const struct chord_end *end = &chord->ends[i % 2];
        if (isfinite(end->at) && (!nearest || fabs(end->at - node) < fabs(nearest->at - node))) {
            nearest = end;
            *thickness = chord->ends[1].at - chord->ends[0].at;
        }
    }
    return nearest;
}

static double dual_width(const struct site *site, int u) {
    const struct grid_axis *axis = &site->scene->job->grid.axes[u];
    return grid_sample_width(axis, site->node[u], false);
}

static double edge_length(const struct site *site, int a) {
    return site->scene->invariant[a] ? 1 : site->widths[a][1];
}

// With n the surface's normal, an open face along u takes the width L_v |n_u| / (1 - n_a^2). That
// gives a staircase of closed edges the loss of the true surface.
static void patch_body(const struct site *site, int a, const struct chords *own,
                       const struct arms *arms, struct skin_patch *patch) {
    const struct chord_end *surfaces[3];
    double chord_lengths[3] = {0}, nearest = INFINITY;
    int best = -1;
    for (int i = 0; i < 3; i++) {
        const int u = (a + 1 + i) % 3;
        surfaces[i] =
            nearest_surface(i < 2 ? &arms->chords[i] : own, site->lines[u][0], &chord_lengths[i]);
        const double cells =
            surfaces[i] ? fabs(surfaces[i]->at - site->lines[u][0]) / site->widths[u][1] : INFINITY;
        if (cells < nearest && (i < 2 || best < 0)) {
            nearest = cells;
            best = i;
        }
    }
    if (best < 0)
        return;
    patch->layer = surfaces[best]->layer;
    patch->thickness =
        (float)(chord_lengths[best] * fabs(surfaces[best]->normal[(a + 1 + best) % 3]));
    for (int i = 0; i < 2; i++) {
        const int u = (a + 1 + i) % 3, v = 3 - a - u;
        const bool is_near =
            surfaces[i] && fabs(surfaces[i]->at - site->lines[u][0]) < 1.5 * site->widths[u][1];
        const double *normal = (is_near ? surfaces[i] : surfaces[best])->normal;
        const double share = fabs(normal[u]) / greater(1 - normal[a] * normal[a], 0.01);
        patch->squares[i] =
            (float)(dual_width(site, v) * greater(share, 0.05) / edge_length(site, a));
    }
}

// At a rim the current goes as 1 / sqrt(r), so a strip of width w there has the loss of one that is
// 4 w / ln(w / stopping distance) wide.
static void patch_sheet(const struct site *site, int a, int32_t number, const struct chord *across,
                        struct skin_patch *patch) {
    const struct layer *sheet = &site->scene->layers[number];
    const int w = sheet->form.normal, v = 3 - a - w;
    const double drawn = box_extent(&sheet->object.bounds, w);
    const double thickness = sheet->object.thickness > 0       ? sheet->object.thickness
                             : drawn > 4 * site_slack(site, w) ? drawn
                                                               : INFINITY;
    double width = dual_width(site, v);
    int rims = 0;
    for (int side = 0; across && side < 2; side++) {
        const double cover = cover_of(site, v, across, side);
        if (cover < 1 - least_open) {
            width += (cover - 0.5) * site->widths[v][side];
            rims++;
        }
    }
    width = greater(width, least_open * dual_width(site, v));
    if (rims > 0) {
        const double stop = stopping_distance * lesser(thickness, width);
        width *= 4 / greater(log(width / rims / stop), 4);
    }
    *patch = (struct skin_patch){.thickness = (float)thickness, .layer = number};
    patch->squares[w != (a + 1) % 3] = (float)(width / edge_length(site, a));
}

static void close_edge(const struct cutter *cutter, int a, const struct chords *own,
                       const struct arms *arms, const struct chord *closer) {
    const struct site *site = cutter->site;
    struct skin_patch *patch = &cutter->cut->skins[a];
    const struct chord *across[2];
    for (int turn = 0; turn < 2; turn++) {
        const int u = (a + 1 + turn) % 3;
        across[turn] = chord_at(&arms->chords[turn], site->heights[u][0], site_slack(site, u));
    }
    cutter->cut->open[a] = cutter->cut->acting[a] = 0;
    const bool is_corner = gauge_corners(cutter, a, across);
    const struct layer *layer = closer ? &site->scene->layers[closer->ends[0].layer] : NULL;
    if (layer && layer->form.kind == FORM_SHEET && layer->form.normal != a) {
        const int v = 3 - a - layer->form.normal;
        const struct chord *strip = closer->is_film && !across[v != (a + 1) % 3] ? closer : NULL;
        patch_sheet(site, a, closer->ends[0].layer, strip ? strip : across[v != (a + 1) % 3],
                    patch);
        return;
    }
    patch_body(site, a, own, arms, patch);
    for (int i = 0; is_corner && i < 2; i++)
        patch->squares[i] *= 0.75F; // the current there goes as r^(-1/3)
}

static void note_joined_sheets(const struct cutter *cutter, const struct chords *chords, int a) {
    const int32_t *sheets = chords->sheets[0];
    const struct layer *layers = cutter->site->scene->layers;
    if (sheets[0] >= 0 && layers[sheets[1]].bounds.low[a] - layers[sheets[0]].bounds.high[a] >
                              least_open * cutter->site->widths[a][1]) {
        cutter->ridges->joined[0] = sheets[0];
        cutter->ridges->joined[1] = sheets[1];
    }
}

// On an invariant axis an edge is a point, which lies in metal or does not.
static const struct chord *holder_of_point(const struct site *site, int a,
                                           const struct arms *arms) {
    for (int turn = 0; turn < 2; turn++) {
        const int u = (a + 1 + turn) % 3;
        const struct chord *chord =
            chord_at(&arms->chords[turn], site->lines[u][0], site_slack(site, u));
        if (chord)
            return chord;
    }
    return NULL;
}

static void cut_edge(const struct cutter *cutter, int a) {
    const struct site *site = cutter->site;
    const struct line line = {.axis = a, .meets_sheets = true};
    struct passage passage = {.open = 1, .acting = 1, .ridges = {1, 1}};
    struct chords own;
    struct arms arms;
    own.count = 0;
    double middle = (site->lines[a][0] + site->lines[a][1]) / 2;
    if (!site->scene->invariant[a]) {
        find_chords(site, &line, &own);
        note_joined_sheets(cutter, &own, a);
        passage = measure_passage(site, &line, &own, USE_EDGE);
        const struct chord *holder = chord_at(&own, middle, 0);
        if (holder && !holder->is_film && tidy(passage.open) > 0)
            middle = passage.middle;
    }
    find_arms(site, a, middle, &arms);
    const struct chord *closer = site->scene->invariant[a] ? holder_of_point(site, a, &arms)
                                 : tidy(passage.open) == 0 ? chord_at(&own, middle, 0)
                                                           : NULL;
    if (!closer)
        closer = find_parting_film(site, a, &own, &arms);
    if (closer || tidy(passage.open) == 0) {
        close_edge(cutter, a, &own, &arms, closer);
        return;
    }
    cutter->cut->open[a] = (float)tidy(passage.open);
    cutter->cut->acting[a] = (float)greater(tidy(passage.acting), least_open);
    for (int end = 0; end < 2 && !site->scene->invariant[a]; end++) {
        const double stretch = passage.ends[end] - site->lines[a][end];
        cutter->cut->stretch[a][end] = fabs(stretch) > 4 * site_slack(site, a) ? (float)stretch : 0;
        add_rim_ridges(cutter, a, end, passage.normal, EX + passage.normal, passage.ridges[end]);
    }
}

// Where a face's outline meets metal, along each of its two axes.
struct outline {
    int axes[2];
    double facing[2]; // the sums of the squares of the surfaces' normals
    int counts[2];
    double breaks[2][MOST_BREAKS];
};

static void add_break(const struct site *site, struct outline *outline, int i, double at) {
    const double *lines = site->lines[outline->axes[i]];
    const double margin = 4 * site_slack(site, outline->axes[i]);
    for (int n = 0; n < outline->counts[i]; n++)
        if (fabs(outline->breaks[i][n] - at) < margin)
            return;
    if (at > lines[0] + margin && at < lines[1] - margin && outline->counts[i] < MOST_BREAKS - 2)
        outline->breaks[i][outline->counts[i]++] = at;
}

static void trace_side(const struct site *site, struct outline *outline, int i, int plane) {
    const int u = outline->axes[i];
    struct line line = {.axis = u};
    line.planes[outline->axes[!i]] = plane;
    struct chords chords;
    find_chords(site, &line, &chords);
    for (int n = 0; n < 2 * chords.count; n++) {
        const struct chord_end *end = &chords.items[n / 2].ends[n % 2];
        if (end->at < site->lines[u][0] - 4 * site_slack(site, u) ||
            end->at > site->lines[u][1] + 4 * site_slack(site, u))
            continue;
        add_break(site, outline, i, end->at);
        for (int k = 0; k < 2; k++)
            outline->facing[k] += pow(end->normal[outline->axes[k]], 2);
    }
}

static void trace_outline(const struct site *site, struct outline *outline) {
    for (int i = 0; i < 2; i++) {
        const int u = outline->axes[i];
        if (site->scene->invariant[u])
            continue;
        for (int plane = 0; plane < (site->scene->invariant[outline->axes[!i]] ? 1 : 2); plane++)
            trace_side(site, outline, i, plane);
        for (int32_t n = 0; n < site->stack->base; n++) {
            const struct box *bounds = &site->scene->layers[site->stack->layers[n]].bounds;
            add_break(site, outline, i, bounds->low[u]);
            add_break(site, outline, i, bounds->high[u]);
        }
    }
}

struct face_sums {
    double open, acting, ridges[2];
};

static struct line line_across_face(int u, int v, double at) {
    struct line line = {.axis = u, .meets_sheets = true};
    line.planes[v] = OFF_PLANE;
    line.point[v] = at;
    return line;
}

static void add_passage(struct face_sums *sums, const struct passage *passage, double weight) {
    sums->open += weight * passage->open;
    sums->acting += weight * passage->acting;
    for (int end = 0; end < 2; end++)
        sums->ridges[end] += weight * passage->ridges[end];
}

// Two Gauss points between each pair of breaks are exact for flat surfaces.
static void sweep_face(const struct site *site, struct outline *outline, int i,
                       struct face_sums *sums) {
    const int u = outline->axes[i], v = outline->axes[!i];
    double *breaks = outline->breaks[!i];
    int count = outline->counts[!i];
    breaks[count++] = site->lines[v][0];
    breaks[count++] = site->lines[v][1];
    sort_doubles(breaks, count);
    const int points = site->scene->invariant[v] ? 1 : 2 * (count - 1);
    for (int n = 0; n < points; n++) {
        const double from = breaks[n / 2], width = breaks[n / 2 + 1] - from;
        const struct line line =
            line_across_face(u, v, from + width * (0.5 + (n % 2 - 0.5) / sqrt(3)));
        struct chords chords;
        find_chords(site, &line, &chords);
        const struct passage passage = measure_passage(site, &line, &chords, USE_FACE_SAMPLE);
        add_passage(sums, &passage, points == 1 ? 1 : width / site->widths[v][1] / 2);
    }
}

// Along the axis on which a film is steepest, the last face before it takes all the area up to it.
static bool end_face_on_film(const struct site *site, int u, int v, struct face_sums *sums) {
    const struct line line = line_across_face(u, v, (site->lines[v][0] + site->lines[v][1]) / 2);
    struct chords chords;
    if (site->scene->invariant[u])
        return false;
    find_chords(site, &line, &chords);
    for (int n = 0; n < 2 * chords.count; n++) {
        const struct chord *film = &chords.items[n / 2];
        const double *normal = film->ends[!(n % 2)].normal;
        const double excess =
            fabs(normal[u]) * site->widths[u][1] - fabs(normal[v]) * site->widths[v][1];
        if (film->is_film && excess > (u < v ? -1 : 1) * site_slack(site, u) &&
            film_is_before_next(site, u, film, n % 2)) {
            const struct passage passage = measure_passage(site, &line, &chords, USE_FACE_MIDDLE);
            add_passage(sums, &passage, 1);
            return true;
        }
    }
    return false;
}

// Lines measure best where they meet a surface head on.
static int steeper_axis(const struct site *site, const struct outline *outline) {
    const int *axes = outline->axes;
    if (site->scene->invariant[axes[0]] || site->scene->invariant[axes[1]])
        return site->scene->invariant[axes[0]];
    if (site->has_sheets[axes[0]] != site->has_sheets[axes[1]])
        return site->has_sheets[axes[1]];
    return outline->facing[1] * pow(site->widths[axes[1]][1], 2) >
           outline->facing[0] * pow(site->widths[axes[0]][1], 2);
}

static void cut_face(const struct cutter *cutter, int w) {
    const struct site *site = cutter->site;
    struct outline outline = {.axes = {(w + 1) % 3, (w + 2) % 3}};
    const int *axes = outline.axes;
    struct face_sums sums = {0};
    if (site->scene->invariant[axes[0]] && site->scene->invariant[axes[1]])
        return;
    int i = 0;
    if (!end_face_on_film(site, axes[0], axes[1], &sums) &&
        !end_face_on_film(site, axes[i = 1], axes[0], &sums)) {
        trace_outline(site, &outline);
        i = steeper_axis(site, &outline);
        sweep_face(site, &outline, i, &sums);
    }
    cutter->cut->open[HX + w] = (float)tidy(sums.open);
    cutter->cut->acting[HX + w] =
        tidy(sums.open) > 0 ? (float)greater(tidy(sums.acting), least_open) : 0;
    for (int end = 0; end < 2; end++)
        add_rim_ridges(cutter, axes[i], end, w, HX + axes[i], sums.ridges[end]);
}

void cut_cell(const struct site *site, struct cut *cut, struct ridges *ridges) {
    const struct cutter cutter = {site, cut, ridges};
    *cut = (struct cut){.open = {1, 1, 1, 1, 1, 1}, .acting = {1, 1, 1, 1, 1, 1}};
    ridges->count = 0;
    ridges->joined[0] = ridges->joined[1] = -1;
    for (int a = 0; a < 3; a++) {
        cut->skins[a].layer = -1;
        cut_edge(&cutter, a);
        cut_face(&cutter, a);
    }
}

double cut_open_share(const struct site *site, enum component component) {
    struct cut cut = {.open = {1, 1, 1, 1, 1, 1}};
    struct ridges ridges;
    ridges.count = 0;
    (is_electric(component) ? cut_edge : cut_face)(&(struct cutter){site, &cut, &ridges},
                                                   (int)component % 3);
    return cut.open[component];
}
