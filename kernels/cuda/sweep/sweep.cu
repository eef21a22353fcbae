// Chooses the sweep's tile for a problem and a card, and launches its passes.
#include "kernels/cuda/stepper.cuh"
#include "kernels/cuda/sweep/schedule.cuh"
#include "kernels/cuda/sweep/variants.cuh"

#include <algorithm>
#include <optional>

namespace {

struct Choice {
    Variant variant;
    int shared_bytes, blocks;
    Schedule schedule;
    double step_cost;
};

int attribute(cudaDeviceAttr which, int ordinal) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, ordinal), "describe the card");
    return value;
}

// The time of a level goes with the threads on a multiprocessor, and with the level's share of the
// trip through memory.
double step_cost(const Schedule &schedule, TileShape shape, int resident) {
    constexpr double LATENCY_THREADS = 128, MEMORY_LEVELS = 4;
    return schedule.cost / shape.steps * (resident * shape.threads() + LATENCY_THREADS) *
           (1 + MEMORY_LEVELS / shape.steps);
}

bool allowed(TileShape shape, const engine_options &options) {
    return (!options.steps_per_pass || options.steps_per_pass == shape.steps) &&
           (!options.tile_rows || options.tile_rows == shape.rows);
}

std::optional<Choice> consider(const Variant &variant, const tables &packed,
                               const engine_options &options) {
    const TileShape shape = variant.shape;

    const std::vector<Segment> tiles = cover_with_tiles(packed, shape);
    const int shared_bytes = variant.fixed_shared_bytes + pool_bytes(packed, tiles, shape);
    const int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, options.cuda_ordinal);
    if (shared_bytes > most ||
        (options.shared_memory_cap && shared_bytes > options.shared_memory_cap))
        return {};

    int resident = 0;
    check(cudaFuncSetAttribute(variant.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
          "give the sweep its shared memory");
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, variant.kernel, shape.threads(),
                                                        shared_bytes),
          "size the sweep");
    if (resident == 0)
        return {};
    const int blocks = resident * attribute(cudaDevAttrMultiProcessorCount, options.cuda_ordinal);
    Schedule schedule = make_schedule(packed, tiles, shape, blocks, options.planes_per_segment);
    const double cost = step_cost(schedule, shape, resident);
    return Choice{variant, shared_bytes, (int)size_min(blocks, schedule.segments.size()),
                  std::move(schedule), cost};
}

[[noreturn]] void refuse() {
    error failure;
    error_format(&failure, "unsupported", "", "no tile of the sweep suits this grid and card");
    throw failure;
}

// The best tile, then ever shorter ones, which land on the steps in between.
std::vector<Choice> choose(const tables &packed, const engine_options &options) {
    if (packed.layout.plane_groups > UINT32_MAX / COMPONENTS) // offsets in a plane have 32 bits
        refuse();
    const bool rich =
        (packed.mixtures.flags & (TAG_MAGNETIC | TAG_POLES)) || has_ragged_wrap(packed);
    std::vector<Choice> choices;
    for (const Variant &variant : sweep_variants(rich))
        if (std::optional<Choice> choice = consider(variant, packed, options))
            choices.push_back(std::move(*choice));
    std::stable_sort(choices.begin(), choices.end(),
                     [](const Choice &a, const Choice &b) { return a.step_cost < b.step_cost; });

    std::vector<Choice> ladder;
    while (ladder.empty() || ladder.back().variant.shape.steps > 1) {
        const auto next = std::find_if(choices.begin(), choices.end(), [&](const Choice &choice) {
            const TileShape shape = choice.variant.shape;
            return ladder.empty() ? allowed(shape, options)
                                  : shape.steps < ladder.back().variant.shape.steps;
        });
        if (next == choices.end())
            refuse();
        ladder.push_back(std::move(*next));
    }
    return ladder;
}

class Sweep final : public Stepper<float> {
  public:
    Sweep(const Grid<float> &grid, const tables &packed, const std::vector<Choice> &ladder,
          Memory &memory)
        : grid_(grid) {
        for (Quad *&state : states_)
            state = memory.filled<Quad>(state_vectors(packed));
        int64_t carried_groups = 0;
        for (const Choice &choice : ladder) {
            const TileShape shape = choice.variant.shape;
            const std::vector<Segment> &segments = choice.schedule.segments;
            rungs_.push_back({choice.variant, choice.shared_bytes, choice.blocks,
                              memory.upload(segments), (unsigned)segments.size()});
            carried_groups = size_max(carried_groups, (int64_t)choice.blocks * shape.threads() *
                                                          planes_in_flight(shape.steps));
        }
        pass_.tickets = memory.filled<unsigned>(1);
        pass_.carry_vectors = CPML_VALUES + packed.coefficients.most_pole_vectors;
        if (carried_groups * pass_.carry_vectors > UINT32_MAX)
            refuse();
        pass_.carry = memory.filled<Quad>(carried_groups * pass_.carry_vectors);
    }

    void advance(int steps, cudaStream_t stream) override {
        pass_.grid = grid_;
        pass_.first_step = 0;
        for (const Rung &rung : rungs_) {
            const TileShape shape = rung.variant.shape;
            pass_.segments = rung.segments;
            pass_.segment_count = rung.segment_count;
            for (; pass_.first_step + shape.steps <= steps; pass_.first_step += shape.steps) {
                pass_.in = states_[0];
                pass_.out = states_[1];
                LAUNCH(rung.variant.kernel, rung.blocks, shape.threads(), rung.shared_bytes, stream,
                       pass_);
                std::swap(states_[0], states_[1]);
            }
        }
        check_launch();
    }

    const Quad *state() const override {
        return states_[0];
    }

    int steps_per_pass() const override {
        return rungs_[0].variant.shape.steps;
    }

  private:
    struct Rung {
        Variant variant;
        int shared_bytes, blocks;
        const Segment *segments;
        unsigned segment_count;
    };

    const Grid<float> &grid_;
    std::vector<Rung> rungs_;
    Quad *states_[2] = {};
    Pass pass_ = {};
};

} // namespace

std::unique_ptr<Stepper<float>> make_sweep(const Grid<float> &grid, const tables &packed,
                                           const engine_options &options, Memory &memory) {
    return std::make_unique<Sweep>(grid, packed, choose(packed, options), memory);
}
