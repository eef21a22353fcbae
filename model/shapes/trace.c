#include "model/shapes/trace.h"

#include "model/array.h"

#include <string.h>

static bool make_room(struct trace *trace) {
    if (!ARRAY_RESERVE(trace->pieces, trace->capacity, trace->count + 2))
        trace->out_of_memory = true;
    return !trace->out_of_memory;
}

void trace_start(struct trace *trace, const struct ray *ray, int32_t material, int32_t layer) {
    trace->ray = *ray;
    trace->count = 0;
    if (make_room(trace))
        trace->pieces[trace->count++] = (struct piece){{.at = ray->from}, material, layer};
}

static int64_t pieces_starting_before(const struct trace *trace, double at) {
    int64_t low = 0, high = trace->count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (trace->pieces[middle].start.at < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void trace_paint(struct trace *trace, const struct crossing *entry, const struct crossing *exit,
                 int32_t material) {
    const struct ray *ray = &trace->ray;
    if (entry->at >= ray->to || exit->at <= ray->from || entry->at >= exit->at || !make_room(trace))
        return;
    struct piece *pieces = trace->pieces;
    const int64_t first = pieces_starting_before(trace, entry->at);
    if (exit->at < ray->to) {
        const int64_t after = pieces_starting_before(trace, exit->at);
        const struct piece resumed = {*exit, pieces[after - 1].material, pieces[after - 1].layer};
        if (after < trace->count)
            memmove(&pieces[first + 2], &pieces[after],
                    (size_t)(trace->count - after) * sizeof *pieces);
        pieces[first + 1] = resumed;
        trace->count += first + 2 - after;
    } else {
        trace->count = first + 1;
    }
    pieces[first] = (struct piece){*entry, material, trace->layer};
    if (first == 0)
        pieces[0].start.at = ray->from;
}
