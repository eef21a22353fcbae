// Rays along all three axes measure the volume of each material, and the interfaces' normals.
#include "model/raster/blend.h"

#include "model/material.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A smaller part of a sample's space is a rounding error, such as a gap between abutting boxes.
static const double negligible = 1e-9;

struct tally {
    double fraction[3]; // as the rays along each axis measure it
    bool present;
};

struct survey {
    const struct scene *scene;
    const struct stack *stack;
    const struct window *windows[3];
    enum component component;
    double facing[3]; // the interfaces' area times the square of their normal along each axis
    double aligned;   // the same along the component, from the rays of all three axes
};

bool blender_init(struct blender *blender, const struct scene *scene) {
    const size_t count = (size_t)scene->job->material_count;
    *blender = (struct blender){.tallies = calloc(count, sizeof *blender->tallies),
                                .present = calloc(count, sizeof *blender->present)};
    return blender->tallies && blender->present;
}

void blender_free(struct blender *blender) {
    trace_free(&blender->trace);
    free(blender->tallies);
    free(blender->present);
}

int64_t blend_capacity(const struct scene *scene) {
    return 1 + 2 * scene->job->material_count;
}

static struct tally *tally_of(struct blender *blender, int32_t material) {
    struct tally *tally = &blender->tallies[material];
    if (!tally->present) {
        *tally = (struct tally){.present = true};
        int32_t i = blender->present_count++;
        for (; i > 0 && blender->present[i - 1] > material; i--)
            blender->present[i] = blender->present[i - 1];
        blender->present[i] = material;
    }
    return tally;
}

static double size_of(double complex z) {
    return fabs(creal(z)) + fabs(cimag(z));
}

// From 0 for materials that this component cannot tell apart, to 1.
static double contrast(const struct survey *survey, int32_t one, int32_t other) {
    const struct scene *scene = survey->scene;
    const double complex a = scene->responses[one][survey->component];
    const double complex b = scene->responses[other][survey->component];
    const double share = size_of(a - b) / (size_of(a) + size_of(b));
    return isnan(share) ? 1 : share; // a pole without damping may lie on the band's centre
}

// Rays along an axis see an interface's area shortened by its normal's part n along that axis, so
// one more factor n makes n^2. It counts less towards the window's ends, so that the blend does
// not jump when an interface moves in.
static void count_crossing(struct survey *survey, int axis, const struct crossing *crossing,
                           double weight) {
    const struct window *window = survey->windows[axis];
    const double fade = lesser(crossing->at - window->low, window->high - crossing->at);
    // In 2D and 1D the interface is that of the cut, which runs along the invariant axes.
    const bool *invariant = survey->scene->invariant;
    double normal[3];
    for (int a = 0; a < 3; a++)
        normal[a] = invariant[a] ? 0 : crossing->normal[a];
    const bool is_cut = invariant[0] || invariant[1] || invariant[2];
    const double scale = is_cut ? 1 / (sqrt(dot(normal, normal)) + 1e-300) : 1;
    const double facing = weight * fade * fabs(normal[axis]) * scale;
    const double along = normal[survey->component % 3] * scale;
    survey->facing[axis] += facing;
    survey->aligned += facing * along * along;
}

static void count_pieces(struct blender *blender, struct survey *survey, double share) {
    const struct trace *trace = &blender->trace;
    const int axis = trace->ray.axis;
    const struct window *window = survey->windows[axis];
    const double per_length = 1 / (window->high - window->low);
    int32_t before = MATERIAL_PEC;
    for (int64_t i = 0; i < trace->count; i++) {
        const struct piece *piece = &trace->pieces[i];
        const double from = i > 0 ? piece->start.at : window->low;
        const double to = i + 1 < trace->count ? piece[1].start.at : window->high;
        const double length = (to - from) * per_length;
        if (length < negligible)
            continue;
        const int32_t material = piece->material;
        if (material != MATERIAL_PEC) {
            tally_of(blender, material)->fraction[axis] += share * length;
            if (is_electric(survey->component))
                scene_mark_hit(survey->scene, piece->layer);
            if (before != MATERIAL_PEC && before != material)
                count_crossing(survey, axis, &piece->start,
                               share * per_length * per_length *
                                   contrast(survey, before, material));
        }
        before = material;
    }
}

static void send_rays(struct blender *blender, struct survey *survey) {
    const struct scene *scene = survey->scene;
    const struct stack *stack = survey->stack;
    const int32_t base = stack->layers[stack->base];
    struct places places[3];
    for (int a = 0; a < 3; a++)
        scene_places(scene, stack->layers, stack->base, a, survey->windows[a], &places[a]);
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        struct ray *ray = &blender->trace.ray;
        *ray = (struct ray){a, {0}, survey->windows[a]->inner_low, survey->windows[a]->inner_high};
        for (int j = 0; !scene->invariant[a] && j < places[b].count; j++) {
            for (int k = 0; k < places[c].count; k++) {
                ray->point[b] = places[b].at[j];
                ray->point[c] = places[c].at[k];
                trace_clear(&blender->trace, stack->material, base);
                for (int32_t i = stack->base - 1; i >= 0; i--)
                    scene_paint(scene, stack->layers[i], &blender->trace);
                count_pieces(blender, survey, places[b].share[j] * places[c].share[k]);
            }
        }
    }
}

static uint32_t quantise(double fraction) {
    const float rounded = (float)fraction;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return (bits + 0x400U) & ~0x7ffU;
}

// Rays measure best where they meet the interfaces head on, so those count most.
static int64_t write_blend(struct blender *blender, const struct survey *survey, uint32_t *blend) {
    const double facing = survey->facing[0] + survey->facing[1] + survey->facing[2];
    double trust[3];
    for (int a = 0; a < 3; a++)
        trust[a] = facing > 0 ? survey->facing[a] / facing * survey->facing[a] / facing : 1;
    const double least = negligible * (trust[0] + trust[1] + trust[2]);
    double total = 0;
    for (int32_t i = 0; i < blender->present_count; i++)
        total += dot(trust, blender->tallies[blender->present[i]].fraction);
    int64_t length = 1;
    for (int32_t i = 0; i < blender->present_count; i++) {
        struct tally *tally = &blender->tallies[blender->present[i]];
        const double fraction = dot(trust, tally->fraction);
        tally->present = false;
        if (fraction > least) {
            blend[length++] = (uint32_t)blender->present[i];
            blend[length++] = quantise(fraction / total);
        }
    }
    blender->present_count = 0;
    if (length <= 3) {
        blend[0] = BLEND_PURE | (length == 3 ? blend[1] : MATERIAL_VACUUM);
        return 1;
    }
    const double normal_share = facing > 0 ? survey->aligned / facing : 0;
    blend[0] = (uint32_t)(length / 2 * BLEND_COUNT_UNIT + lround(normal_share * BLEND_NORMAL_UNIT));
    return length;
}

static bool has_only_metal_over_base(const struct scene *scene, const struct stack *stack) {
    for (int32_t i = 0; i < stack->base; i++)
        if (scene->layers[stack->layers[i]].object.material != MATERIAL_PEC)
            return false;
    return true;
}

int64_t blend_sample(struct blender *blender, const struct scene *scene, const struct stack *stack,
                     const int64_t cell[3], enum component component, const float *stretch,
                     int32_t *room, uint32_t *blend) {
    struct survey survey = {.scene = scene, .component = component};
    struct box region;
    struct window stretched;
    for (int a = 0; a < 3; a++) {
        survey.windows[a] = &scene->windows[a][cell[a]][is_centred(component, a)];
        if (stretch && a == (int)component && (stretch[0] != 0 || stretch[1] != 0)) {
            stretched = scene_stretch_window(scene, a, survey.windows[a], stretch);
            survey.windows[a] = &stretched;
        }
        region.low[a] = survey.windows[a]->inner_low;
        region.high[a] = survey.windows[a]->inner_high;
    }
    const struct stack own = scene_narrow(scene, stack, &region, &blender->trace, room);
    if (has_only_metal_over_base(scene, &own)) {
        const int32_t base = own.layers[own.base], material = own.material;
        if (is_electric(component))
            scene_mark_hit(scene, base);
        blend[0] = BLEND_PURE | (uint32_t)(material == MATERIAL_PEC ? MATERIAL_VACUUM : material);
        return 1;
    }
    survey.stack = &own;
    send_rays(blender, &survey);
    return write_blend(blender, &survey, blend);
}
