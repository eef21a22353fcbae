#include "model/metal/chords.h"

#include <math.h>
#include <string.h>

// The cosine of the widest angle between two surfaces that still make a film and not a corner.
static const double film_cosine = 0.8;

// Makes the union. Chords that all but touch are one.
static void add_chord(struct chords *chords, struct chord chord, double slack) {
    int first = 0;
    while (first < chords->count && chords->items[first].ends[1].at < chord.ends[0].at - 4 * slack)
        first++;
    int end = first;
    while (end < chords->count && chords->items[end].ends[0].at <= chord.ends[1].at + 4 * slack)
        end++;
    if (end == first && chords->count == MOST_CHORDS) {
        first -= first == MOST_CHORDS;
        end = first + 1;
    }
    if (end > first && chords->items[first].ends[0].at <= chord.ends[0].at)
        chord.ends[0] = chords->items[first].ends[0];
    if (end > first && chords->items[end - 1].ends[1].at >= chord.ends[1].at)
        chord.ends[1] = chords->items[end - 1].ends[1];
    memmove(&chords->items[first + 1], &chords->items[end],
            (size_t)(chords->count - end) * sizeof chord);
    chords->items[first] = chord;
    chords->count += first + 1 - end;
}

// In 2D and 1D the surface is that of the cut.
static struct chord_end chord_end(const struct scene *scene, const struct crossing *crossing,
                                  int32_t layer) {
    struct chord_end end = {.at = crossing->at, .layer = layer};
    for (int a = 0; a < 3; a++)
        end.normal[a] = scene->invariant[a] ? 0 : crossing->normal[a];
    const double scale = 1 / (sqrt(dot(end.normal, end.normal)) + 1e-300);
    for (int a = 0; a < 3; a++)
        end.normal[a] *= scale;
    return end;
}

// Metal that reaches an end of the ray goes on for ever, if it may.
static void collect(const struct site *site, bool may_go_on, struct chords *chords) {
    const struct trace *trace = site->trace;
    const double slack = site_slack(site, trace->ray.axis);
    for (int64_t i = 0; i < trace->count; i++) {
        const struct piece *piece = &trace->pieces[i];
        const double to = trace_piece_end(trace, i);
        if (piece->material != MATERIAL_PEC || to - piece->start.at < slack / 8)
            continue;
        const struct crossing last = {.at = to};
        struct chord chord = {
            .ends = {chord_end(site->scene, &piece->start, piece->layer),
                     chord_end(site->scene, i + 1 < trace->count ? &piece[1].start : &last,
                               piece->layer)}};
        if (may_go_on && piece->start.at < trace->ray.from + slack)
            chord.ends[0].at = -INFINITY;
        if (may_go_on && to > trace->ray.to - slack)
            chord.ends[1].at = INFINITY;
        scene_mark_hit(site->scene, piece->layer);
        add_chord(chords, chord, slack);
    }
}

static void trace_bodies(const struct site *site, const struct ray *ray, struct chords *chords) {
    const struct stack *stack = site->stack;
    trace_start(site->trace, ray, stack->material, stack->layers[stack->base]);
    for (int32_t i = stack->base - 1; i >= 0; i--) {
        const struct layer *layer = &site->scene->layers[stack->layers[i]];
        if (!layer_is_metal(layer) || layer->form.kind == FORM_BODY)
            scene_paint(site->scene, stack->layers[i], site->trace);
    }
    collect(site, true, chords);
}

// An object that only touches a sheet, or only thins it, leaves it whole.
static bool may_carve(const struct site *site, const struct layer *carver,
                      const struct layer *sheet) {
    const int normal = sheet->form.normal;
    const double slack = site_slack(site, normal);
    const double half = sheet->on_face ? 0 : box_extent(&sheet->bounds, normal) / 2 - 2 * slack;
    const double reach = greater(half, 2 * slack);
    return !layer_is_metal(carver) && carver->bounds.low[normal] < sheet->height - reach &&
           carver->bounds.high[normal] > sheet->height + reach;
}

static void trace_sheet(const struct site *site, int32_t position, const struct ray *ray) {
    const struct stack *stack = site->stack;
    const struct layer *layers = site->scene->layers, *sheet = &layers[stack->layers[position]];
    trace_start(site->trace, ray, MATERIAL_VACUUM, stack->layers[position]);
    scene_paint(site->scene, stack->layers[position], site->trace);
    for (int32_t i = position - 1; i >= 0; i--)
        if (may_carve(site, &layers[stack->layers[i]], sheet))
            scene_paint(site->scene, stack->layers[i], site->trace);
}

static void pass_through_sheet(const struct site *site, int32_t position, struct ray ray,
                               struct chords *chords) {
    const int32_t number = site->stack->layers[position];
    const struct layer *layers = site->scene->layers, *sheet = &layers[number];
    const double slack = site_slack(site, ray.axis);
    ray.from = sheet->height - slack / 2;
    ray.to = sheet->height + slack / 2;
    trace_sheet(site, position, &ray);
    if (site->trace->count == 0 || site->trace->pieces[0].material != MATERIAL_PEC)
        return;
    const double half = sheet->on_face ? slack : box_extent(&sheet->bounds, ray.axis) / 2;
    struct chord chord = {
        .ends = {{sheet->height - half, {0}, number}, {sheet->height + half, {0}, number}}};
    chord.ends[0].normal[ray.axis] = chord.ends[1].normal[ray.axis] = 1;
    scene_mark_hit(site->scene, number);
    add_chord(chords, chord, slack);
    const int64_t plane = sheet->plane - site->node[ray.axis];
    for (int side = 0; (plane == 0 || plane == 1) && side < 2; side++) {
        int32_t *found = &chords->sheets[plane][side];
        if (*found < 0 || (side ? 1 : -1) * (sheet->height - layers[*found].height) > 0)
            *found = number;
    }
}

static void trace_sheets(const struct site *site, const struct line *line, const struct ray *ray,
                         struct chords *chords) {
    for (int32_t i = 0; i < site->stack->count; i++) {
        const struct layer *sheet = &site->scene->layers[site->stack->layers[i]];
        const int normal = sheet->form.normal;
        if (!layer_is_sheet(sheet))
            continue;
        if (normal == line->axis && line->meets_sheets) {
            pass_through_sheet(site, i, *ray, chords);
        } else if (normal != line->axis && line->planes[normal] != OFF_PLANE &&
                   sheet->plane == site->node[normal] + line->planes[normal]) {
            struct ray within = *ray;
            within.point[normal] = sheet->height;
            trace_sheet(site, i, &within);
            collect(site, true, chords);
        }
    }
}

// Beyond a face, all is as it is just inside. On one, a line is looked at from the inside.
static double bring_inside(const struct site *site, int a, double x, double nudge) {
    const double low = site->scene->seen.low[a], high = site->scene->seen.high[a];
    const double slack = site_slack(site, a);
    if (x < low - slack || x > high + slack)
        return x < low ? low + 4 * slack : high - 4 * slack;
    return clamp(x + nudge * slack, low + slack / 2, high - slack / 2);
}

// A line on a plane is traced on both sides of it, as it may run along a surface or a seam. Returns
// false for a side that needs no ray of its own.
static bool aim(const struct site *site, const struct line *line, const double (*planes)[2],
                unsigned sides, struct ray *ray) {
    for (int turn = 1; turn <= 2; turn++) {
        const int a = (line->axis + turn) % 3, plane = line->planes[a];
        const bool above = (sides >> (unsigned)(turn - 1)) & 1U;
        if (above && (plane == OFF_PLANE || !site->has_faces[a][plane]))
            return false;
        if (!site->scene->invariant[a])
            ray->point[a] = plane == OFF_PLANE
                                ? bring_inside(site, a, line->point[a], 0)
                                : bring_inside(site, a, planes[a][plane], above ? 0.5 : -0.5);
    }
    return true;
}

static bool is_film(const struct site *site, int axis, const struct chord *chord) {
    const struct chord_end *ends = chord->ends;
    const double length = ends[1].at - ends[0].at;
    if (isinf(length))
        return false;
    const double sign = ends[0].normal[axis] * ends[1].normal[axis] < 0 ? -1 : 1;
    const double thickness = length * (fabs(ends[0].normal[axis]) + fabs(ends[1].normal[axis])) / 2;
    const int side = ends[0].at + ends[1].at > 2 * site->lines[axis][0];
    // The fold of a flat surface has two normals, but no inside.
    return (site->scene->layers[ends[0].layer].object.flat &&
            thickness < 16 * site_slack(site, axis)) ||
           (sign * dot(ends[0].normal, ends[1].normal) > film_cosine &&
            thickness < 0.999 * site_face_depth(site, ends[0].normal, side));
}

static bool is_sheet_across(const struct site *site, int axis, const struct chord_end *end) {
    const struct layer *layer = &site->scene->layers[end->layer];
    return layer_is_sheet(layer) && layer->form.normal == axis;
}

void find_chords(const struct site *site, const struct line *line, struct chords *chords) {
    const int a = line->axis;
    const struct grid_axis *axis = &site->scene->job->grid.axes[a];
    const double low = site->scene->seen.low[a], high = site->scene->seen.high[a];
    struct ray ray = {.axis = a,
                      .from = clamp(grid_line(axis, site->node[a] + 1 - SCENE_MARGIN),
                                    low + axis->slack / 2, high - 6 * axis->slack),
                      .to = clamp(grid_line(axis, site->node[a] + SCENE_MARGIN),
                                  low + 6 * axis->slack, high - axis->slack / 2)};
    const bool has_sheets = site->has_sheets[0] || site->has_sheets[1] || site->has_sheets[2];
    chords->count = 0;
    memset(chords->sheets, -1, sizeof chords->sheets);
    for (unsigned sides = 0; sides < 4; sides++) {
        if (site->has_bodies && aim(site, line, site->lines, sides, &ray))
            trace_bodies(site, &ray, chords);
        if (has_sheets && aim(site, line, site->heights, sides, &ray))
            trace_sheets(site, line, &ray, chords);
    }
    for (struct chord *chord = chords->items; chord < chords->items + chords->count; chord++)
        chord->is_film = is_film(site, a, chord) && !is_sheet_across(site, a, &chord->ends[0]) &&
                         !is_sheet_across(site, a, &chord->ends[1]);
}

int32_t sheet_holding(const struct site *site, int a, double x) {
    const struct line line = {.axis = a};
    const double slack = site_slack(site, a), at = bring_inside(site, a, x, 0);
    struct ray ray = {.axis = a, .from = at - slack / 4, .to = at + slack / 4};
    struct chords bodies = {0}, sheets = {0};
    for (unsigned sides = 0; sides < 4; sides++) {
        if (site->has_bodies && aim(site, &line, site->lines, sides, &ray))
            trace_bodies(site, &ray, &bodies);
        if (sheets.count == 0 && aim(site, &line, site->heights, sides, &ray))
            trace_sheets(site, &line, &ray, &sheets);
    }
    return bodies.count == 0 && sheets.count > 0 ? sheets.items[0].ends[0].layer : -1;
}

const struct chord *chord_at(const struct chords *chords, double x, double slack) {
    for (const struct chord *chord = chords->items; chord < chords->items + chords->count; chord++)
        if (chord->ends[0].at <= x + slack && chord->ends[1].at >= x - slack)
            return chord;
    return NULL;
}

int32_t site_material(const struct site *site, int axis, const double point[3]) {
    const struct stack *stack = site->stack;
    struct ray ray = {.axis = axis};
    for (int a = 0; a < 3; a++)
        ray.point[a] = site->scene->invariant[a] ? 0 : bring_inside(site, a, point[a], 0);
    ray.from = ray.point[axis] - site_slack(site, axis) / 4;
    ray.to = ray.point[axis] + site_slack(site, axis) / 4;
    ray.point[axis] = 0;
    trace_start(site->trace, &ray, stack->material, stack->layers[stack->base]);
    for (int32_t i = stack->base - 1; i >= 0; i--)
        if (!layer_is_metal(&site->scene->layers[stack->layers[i]]))
            scene_paint(site->scene, stack->layers[i], site->trace);
    return site->trace->count > 0 ? site->trace->pieces[0].material : MATERIAL_VACUUM;
}
