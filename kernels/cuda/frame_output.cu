#include "kernels/cuda/frame_output.cuh"

#include <algorithm>

template <class real>
struct FrameWork {
    struct layout layout;
    const real *source; // the state, or a step of the tap buffer
    tapped_groups tapped;
    lattice points;
    int64_t first_point, point_count;
    double scale;
    real *held; // the whole lattice's, or NULL for E
    bool hold;
    real *values; // NULL if it only holds
};

namespace {

constexpr int THREADS = 256;

template <class real>
__global__ void sample_frame(const __grid_constant__ FrameWork<real> work) {
    const int n = blockIdx.x * THREADS + threadIdx.x;
    if (n >= work.point_count)
        return;
    const int64_t point = work.first_point + n;
    const real now = lattice_sample(work.source, work.tapped, &work.layout, &work.points, point);
    const real value =
        frame_value(now, work.held ? work.held + point : nullptr, work.hold, work.scale);
    if (work.values)
        work.values[n] = value;
}

} // namespace

template <class real>
FrameOutput<real>::FrameOutput(const tables &packed, const Grid<real> &grid,
                               const engine_options &options, Memory &memory)
    : tables_(packed), grid_(grid), size_(frame_ring_size_for(&packed, &options)),
      stencils_(memory.upload<stencil>(packed.stencils)),
      specials_(memory.upload<special_point>(packed.series_specials)),
      held_(memory.filled<real>(packed.shape.held_points)),
      device_(memory.filled<char>(size_.slots * size_.slot_bytes)),
      host_(memory.pinned<char>(size_.slots * size_.slot_bytes)) {
    for (int n = 0; n < size_.slots; n++)
        slots_.push_back({make_timer(), make_timer(), make_event(), make_event()});
    error failure;
    ring_.reset(frame_ring_create(host_, size_, sizeof(real), &failure));
    if (!ring_)
        throw failure;
}

// The host runs ahead of the card, so its own wait says little: two events around the wait show how
// much of it the card felt. They are the slot's own, and a writer may still be reading them, so the
// first goes into a spare.
template <class real>
bool FrameOutput<real>::open(cudaStream_t stream) {
    Slot &slot = slots_[opened_ % size_.slots];
    check(cudaEventRecord(spare_.get(), stream), "mark a wait");
    double waited = 0;
    if (!frame_ring_open(ring(), &waited))
        return false;
    std::swap(spare_, slot.idle_from);
    check(cudaEventRecord(slot.idle_until.get(), stream), "mark a wait");
    waited_seconds_ = waited;
    opened_++;
    return true;
}

template <class real>
void FrameOutput<real>::sample(field which, int64_t steps_done, const Vector<real> *source,
                               tapped_groups tapped, cudaStream_t stream) {
    for (frame_task task = {}; frame_task_next(&tables_, which, steps_done, &task);) {
        const series_entry &series = *task.series;
        FrameWork<real> work = {tables_.layout,
                                source->lane,
                                tapped,
                                unpack_lattice(&series.lattice, stencils_, specials_),
                                task.fragment.first_point,
                                task.fragment.point_count,
                                series.scale,
                                which == FIELD_H ? held_ + series.first_held : nullptr,
                                task.hold,
                                nullptr};
        if (task.emit) {
            if (!frame_ring_fits(ring(), work.point_count))
                send(stream);
            if (!frame_ring_is_open(ring()) && !open(stream))
                return;
            work.values = reinterpret_cast<real *>(device_ + frame_ring_add(ring(), task.fragment));
        }
        LAUNCH(sample_frame<real>, size_ceil_div(work.point_count, THREADS), THREADS, 0, stream,
               work);
        check_launch();
    }
}

template <class real>
void FrameOutput<real>::before_steps(int64_t steps_done, const Vector<real> *state,
                                     cudaStream_t stream) {
    sample(FIELD_E, steps_done, state, {}, stream);
}

// Only tapped series can be due between the steps.
template <class real>
void FrameOutput<real>::after_steps(int64_t steps_done, int steps, const Vector<real> *state,
                                    cudaStream_t stream) {
    for (int step = 0; step < steps - 1 && size_.slots > 0; step++)
        for (const field which : {FIELD_H, FIELD_E})
            sample(which, steps_done - steps + step + 1,
                   grid_.taps.vectors + step * grid_.taps.step_vectors(),
                   {grid_.tags, grid_.taps.first_mixture}, stream);
    sample(FIELD_H, steps_done, state, {}, stream);
}

template <class real>
void FrameOutput<real>::send(cudaStream_t stream) {
    if (!frame_ring_is_open(ring()))
        return;
    const int number = frame_ring_open_slot(ring());
    const int64_t offset = number * size_.slot_bytes;
    copy_out(host_ + offset, device_ + offset, frame_ring_used_bytes(ring()), stream,
             slots_[number].filled, copy_, slots_[number].copied);
    frame_ring_publish(ring(), waited_seconds_);
}

template <class real>
void FrameOutput<real>::receive(engine_frames *frames) const {
    const Slot &slot = slots_[frames->number % size_.slots];
    check(cudaEventSynchronize(slot.copied.get()), "copy frames to the host");
    if (frames->waited_seconds > 0)
        frames->waited_seconds =
            std::min(frames->waited_seconds, seconds_between(slot.idle_from, slot.idle_until));
}

template class FrameOutput<float>;
template class FrameOutput<double>;
