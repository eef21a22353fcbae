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
    constexpr double LATENCY_THREADS = 128, MEMORY_LEVELS = 1.5;
    return schedule.cost / shape.steps * (resident * shape.columns * shape.rows + LATENCY_THREADS) *
           (1 + MEMORY_LEVELS / shape.steps);
}

std::optional<Choice> consider(const Variant &variant, const tables &packed,
                               const engine_options &options) {
    const TileShape shape = variant.shape;
    if ((options.steps_per_pass && options.steps_per_pass != shape.steps) ||
        (options.tile_rows && options.tile_rows != shape.rows))
        return {};
    const std::vector<Segment> tiles = cover_with_tiles(packed, shape);
    const int shared_bytes = variant.fixed_shared_bytes + pool_bytes(packed, tiles, shape);
    const int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, options.cuda_ordinal);
    if (shared_bytes > most ||
        (options.shared_memory_cap && shared_bytes > options.shared_memory_cap))
        return {};

    int resident = 0;
    check(cudaFuncSetAttribute(variant.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
          "give the sweep its shared memory");
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, variant.kernel,
                                                        shape.columns * shape.rows, shared_bytes),
          "size the sweep");
    if (resident == 0)
        return {};
    const int blocks = resident * attribute(cudaDevAttrMultiProcessorCount, options.cuda_ordinal);
    Schedule schedule = make_schedule(packed, tiles, shape, blocks, options.planes_per_segment);
    const double cost = step_cost(schedule, shape, resident);
    return Choice{variant, shared_bytes, (int)size_min(blocks, schedule.segments.size()),
                  std::move(schedule), cost};
}

Choice choose(const tables &packed, const engine_options &options) {
    const bool rich =
        (packed.mixtures.flags & (TAG_MAGNETIC | TAG_POLES)) || has_ragged_wrap(packed);
    std::optional<Choice> best;
    // Offsets within a plane have 32 bits.
    if (packed.layout.plane_groups <= UINT32_MAX / COMPONENTS) {
        for (const Variant &variant : sweep_variants(rich)) {
            std::optional<Choice> choice = consider(variant, packed, options);
            if (choice && (!best || choice->step_cost < best->step_cost))
                best = std::move(choice);
        }
    }
    if (!best) {
        error failure;
        error_format(&failure, "unsupported", "", "no tile of the sweep suits this grid and card");
        throw failure;
    }
    return std::move(*best);
}

class Sweep final : public Stepper<float> {
  public:
    Sweep(const Grid<float> &grid, const tables &packed, const Choice &choice, Memory &memory)
        : grid_(grid), variant_(choice.variant), shared_bytes_(choice.shared_bytes),
          blocks_(choice.blocks) {
        for (Quad *&state : states_)
            state = memory.filled<Quad>(state_vectors(packed));
        pass_.segments = memory.upload(choice.schedule.segments);
        pass_.segment_count = choice.schedule.segments.size();
        pass_.tickets = memory.filled<unsigned>(1);
        pass_.carry_vectors = CPML_VALUES + packed.coefficients.most_pole_vectors;
        pass_.carry = memory.filled<Quad>((int64_t)blocks_ * threads() *
                                          planes_in_flight(steps_per_pass()) * pass_.carry_vectors);
    }

    void advance(int steps, cudaStream_t stream) override {
        pass_.grid = grid_;
        for (pass_.first_step = 0; pass_.first_step < steps; pass_.first_step += pass_.steps) {
            pass_.steps = std::min(steps_per_pass(), steps - pass_.first_step);
            pass_.in = states_[0];
            pass_.out = states_[1];
            LAUNCH(variant_.kernel, blocks_, threads(), shared_bytes_, stream, pass_);
            std::swap(states_[0], states_[1]);
        }
        check_launch();
    }

    const Quad *state() const override {
        return states_[0];
    }

    int steps_per_pass() const override {
        return variant_.shape.steps;
    }

  private:
    int threads() const {
        return variant_.shape.columns * variant_.shape.rows;
    }

    const Grid<float> &grid_;
    const Variant variant_;
    const int shared_bytes_, blocks_;
    Quad *states_[2] = {};
    Pass pass_ = {};
};

} // namespace

std::unique_ptr<Stepper<float>> make_sweep(const Grid<float> &grid, const tables &packed,
                                           const engine_options &options, Memory &memory) {
    return std::make_unique<Sweep>(grid, packed, choose(packed, options), memory);
}
