#include "kernels/cuda/sweep/schedule.cuh"

#include "common/checked.h"

#include <algorithm>
#include <functional>
#include <queue>

namespace {

// The time of one level, as a multiple of a plain one.
constexpr double SIDES_COST = 1.1, X_CPML_COST = 0.3, Y_CPML_COST = 0.15;
constexpr double UNSTEADY_COST = 0.4, Z_CPML_COST = 1.6;
constexpr double START_COST = 7; // of a segment, in levels

struct Span {
    int origin;
    Range owned;
};

// Groups along x. The rim is there at the walls too, where it supplies the zeros.
std::vector<Span> column_spans(const tables &packed, TileShape shape) {
    const int rim = !has_ragged_wrap(packed) ? 1 : packed.layout.cells[0] > 1 ? 2 : CUDA_LANES;
    const int count = packed.layout.slabs[0].end, width = shape.columns - 2 * rim;
    std::vector<Span> spans;
    for (int begin = 0; begin < count; begin += width)

        spans.push_back({begin - rim, {begin, std::min(begin + width, count)}});

    return spans;
}

// Rows. A wall needs no rim.
std::vector<Span> row_spans(const tables &packed, TileShape shape) {
    const int count = packed.layout.cells[1];
    const bool walls = !packed.periodic[1];
    std::vector<Span> spans;
    for (int begin = 0; begin < count; begin = spans.back().owned.end) {
        const int origin = walls ? std::max(begin - shape.steps, 0) : begin - shape.steps;
        const bool at_wall = walls && origin + shape.rows >= count;
        spans.push_back(
            {origin,
             {begin, at_wall ? count : std::min(origin + shape.rows - shape.steps, count)}});
    }
    return spans;
}

bool evenly_spaced(const tables &packed, int column, int columns) {
    const struct layout &layout = packed.layout;
    if (column < 0 || (column + columns) * CUDA_LANES > layout.cells[0])
        return false;
    for (const int field : {FIELD_E, FIELD_H}) {
        const float *first = static_cast<const float *>(packed.profiles.data) +
                             profile_start(&layout, 0, field, INVERSE_SPACING) +
                             column * CUDA_LANES;
        const float *end = first + columns * CUDA_LANES;
        if (std::adjacent_find(first, end, std::not_equal_to<>()) != end)
            return false;
    }
    return true;
}

// Iteration k works on planes k - steps + 1 to k, and fetches from the next two.
Segment cut(const tables &packed, Segment tile, TileShape shape, Range planes) {
    const slab ends = packed.layout.slabs[2];
    tile.owned[2] = planes;
    tile.steady = {std::max(planes.begin, ends.low) + shape.steps - 1,
                   std::min({planes.end + shape.steps - 2, ends.high - 1, ends.end - 2})};
    return tile;
}

double level_cost(const tables &packed, const Segment &tile, TileShape shape) {
    const PoolPlan pool(packed.layout, tile, shape);
    return tile.plain
               ? 1
               : SIDES_COST + (pool.columns ? X_CPML_COST : 0) + (pool.rows ? Y_CPML_COST : 0);
}

double segment_cost(const tables &packed, const Segment &segment, TileShape shape) {
    const slab ends = packed.layout.slabs[2];
    double levels = 0, absorbing = 0;
    for (int reach = 0; reach < shape.steps; reach++) {
        Range planes = {segment.owned[2].begin - reach - 1, segment.owned[2].end + reach};
        if (!packed.periodic[2])
            planes = {std::max(planes.begin, 0), std::min(planes.end, ends.end)};
        levels += planes.end - planes.begin;
        absorbing += slab_rank(ends, planes.end) - slab_rank(ends, planes.begin);
    }
    const double steady = shape.steps * std::max(segment.steady.end - segment.steady.begin, 0);
    const double each = level_cost(packed, segment, shape);
    return START_COST + steady * each +
           (levels - steady) * (std::max(each, SIDES_COST) + UNSTEADY_COST) +
           absorbing * Z_CPML_COST;
}

struct Piece {
    double cost;
    Segment segment;
};

// Cuts a tile into pieces of about equal cost.
void split(const tables &packed, const Segment &tile, TileShape shape, int count,
           std::vector<Piece> &pieces) {
    const slab ends = packed.layout.slabs[2];
    const auto cost_below = [&](int plane) {
        return plane * level_cost(packed, tile, shape) +
               slab_rank(ends, plane) * (Z_CPML_COST + UNSTEADY_COST);
    };
    for (int n = 1, begin = 0; begin < ends.end; n++) {
        int end = begin + 1;
        while (end < ends.end && end - begin < MAX_SEGMENT_PLANES &&
               (cost_below(end) + cost_below(end + 1)) * count < 2 * n * cost_below(ends.end))
            end++;
        const Segment segment = cut(packed, tile, shape, {begin, end});
        pieces.push_back({segment_cost(packed, segment, shape), segment});
        begin = end;
    }
}

// Plays a pass: each block takes the next segment as soon as it is free.
Schedule play(std::vector<Piece> pieces, int blocks) {
    std::stable_sort(pieces.begin(), pieces.end(),
                     [](const Piece &a, const Piece &b) { return a.cost > b.cost; });
    std::priority_queue<double, std::vector<double>, std::greater<>> free_at(
        {}, std::vector<double>(blocks, 0));
    Schedule schedule = {{}, 0};
    for (const Piece &piece : pieces) {
        const double end = free_at.top() + piece.cost;
        free_at.pop();
        free_at.push(end);
        schedule.cost = std::max(schedule.cost, end);
        schedule.segments.push_back(piece.segment);
    }
    return schedule;
}

} // namespace

// Then a group may hold fewer cells than a pass spoils.
bool has_ragged_wrap(const tables &packed) {
    return packed.periodic[0] && packed.layout.cells[0] % CUDA_LANES != 0;
}

std::vector<Segment> cover_with_tiles(const tables &packed, TileShape shape) {
    const std::vector<Span> columns = column_spans(packed, shape);
    std::vector<Segment> tiles;
    for (const Span &y : row_spans(packed, shape)) {
        for (const Span &x : columns) {
            Segment tile = {x.origin, y.origin, {x.owned, y.owned, {}}, {}, false};
            const bool inside =
                packed.periodic[1] || y.origin + shape.rows <= packed.layout.cells[1];
            tile.plain = inside && PoolPlan(packed.layout, tile, shape).places(shape) == 0 &&
                         evenly_spaced(packed, x.origin, shape.columns);
            tiles.push_back(cut(packed, tile, shape, {0, packed.layout.cells[2]}));
        }
    }
    return tiles;
}

int pool_bytes(const tables &packed, const std::vector<Segment> &tiles, TileShape shape) {
    int places = 0;
    for (const Segment &tile : tiles)
        places = std::max(places, PoolPlan(packed.layout, tile, shape).places(shape));
    return size_ceil_div(places, CUDA_BLOCK_GROUPS) * CUDA_BLOCK_GROUPS *
           planes_in_flight(shape.steps) * CPML_VALUES * sizeof(Quad);
}

Schedule make_schedule(const tables &packed, const std::vector<Segment> &tiles, TileShape shape,
                       int blocks, int planes) {
    const int depth = packed.layout.cells[2];
    const int fewest = size_ceil_div(depth, MAX_SEGMENT_PLANES - 2 * shape.steps);
    double total = 0;
    for (const Segment &tile : tiles)
        total += segment_cost(packed, tile, shape);

    // Short segments balance better, and long ones spend less on filling the pipeline.
    Schedule best = {{}, 0};
    size_t tried = 0;
    for (double target = 1.5 * total / blocks; target > 0.15 * total / blocks; target *= 0.97) {
        std::vector<Piece> pieces;
        for (const Segment &tile : tiles) {
            const int wanted =
                planes > 0 ? size_ceil_div(depth, planes)
                           : (int)std::min<double>(ceil(segment_cost(packed, tile, shape) / target),
                                                   depth);
            split(packed, tile, shape, std::max(wanted, fewest), pieces);
        }
        if (pieces.size() == tried)
            continue;
        tried = pieces.size();
        Schedule schedule = play(std::move(pieces), blocks);
        if (best.segments.empty() || schedule.cost < best.cost)
            best = std::move(schedule);
    }
    return best;
}
