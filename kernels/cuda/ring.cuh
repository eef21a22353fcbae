// The way out: a ring on the card, a copy stream, and a pinned ring on the host.
//
// Kernels fill a slot in the compute stream. The copy stream waits for that and moves the slot,
// while the compute stream goes on with the next. A slot is filled again only after the caller has
// waited for its copy, so the compute stream never waits for the copy stream.
#ifndef FDTD_KERNELS_CUDA_RING_CUH
#define FDTD_KERNELS_CUDA_RING_CUH

#include "kernels/cuda/resources.cuh"
#include "kernels/engine.h"

#include <numeric>

class Ring {
  public:
    // A slot is the energy's parts, then the channels of each step.
    Ring(int energy_parts, int64_t channel_count, Memory &memory)
        : energy_parts_(energy_parts), channel_count_(channel_count) {
        const int64_t length = energy_parts + ENGINE_MAX_BATCH_STEPS * channel_count;
        double *device = memory.filled<double>(length * ENGINE_RING_SLOTS);
        double *host = memory.pinned<double>(length * ENGINE_RING_SLOTS);
        for (int n = 0; n < ENGINE_RING_SLOTS; n++)
            slots_[n] = {
                device + n * length, host + n * length, make_event(), make_event(), 0, false};
    }

    double *energy_parts(int64_t batch) {
        return slot(batch).device;
    }

    double *channels(int64_t batch, int64_t step) {
        return slot(batch).device + energy_parts_ + step * channel_count_;
    }

    void send(int64_t batch, int64_t steps, bool with_energy, cudaStream_t compute) {
        Slot &sent = slot(batch);
        sent.steps = steps;
        sent.with_energy = with_energy;
        const int64_t skipped = with_energy ? 0 : energy_parts_;
        const int64_t count = energy_parts_ + steps * channel_count_ - skipped;
        copy_out(sent.host + skipped, sent.device + skipped, count * sizeof(double), compute,
                 sent.filled, copy_, sent.copied);
    }

    engine_output receive(int64_t batch) {
        const Slot &sent = slot(batch);
        check(cudaEventSynchronize(sent.copied.get()), "finish a batch of steps");
        const double energy =
            sent.with_energy ? std::accumulate(sent.host, sent.host + energy_parts_, 0.0) : 0;
        return {sent.steps, sent.host + energy_parts_, energy};
    }

  private:
    struct Slot {
        double *device, *host;
        Event filled, copied;
        int64_t steps;
        bool with_energy;
    };

    Slot &slot(int64_t batch) {
        return slots_[batch % ENGINE_RING_SLOTS];
    }

    const int energy_parts_;
    const int64_t channel_count_;
    Stream copy_ = make_stream();
    Slot slots_[ENGINE_RING_SLOTS];
};

#endif
