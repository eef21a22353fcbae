// Trades a part's edges for its ghosts, in a stream of its own, while the interior is computed.
#ifndef FDTD_KERNELS_CUDA_EXCHANGE_CUH
#define FDTD_KERNELS_CUDA_EXCHANGE_CUH

#include "kernels/cuda/resources.cuh"

class Exchange {
  public:
    Exchange(const struct halo &halo, struct link *link, Memory &memory)
        : halo_(halo), link_(link) {
        for (int turn = 0; link->staged && turn < 2; turn++) {
            for (int side = 0; side < 2; side++) {
                memory.pin(link->mailboxes[turn][side].edges, slice_bytes(&halo.edges[side]));
                memory.pin(link->mailboxes[turn][side].ghosts, slice_bytes(&halo.ghosts[side]));
            }
        }
    }

    // For the stepper to record.
    cudaEvent_t edges_done() const {
        return edges_done_.get();
    }

    // The host waits for the edges and the neighbours. What it then queues waits for the ghosts.
    void trade(void *vectors, cudaStream_t compute) {
        char *state = static_cast<char *>(vectors);
        const mailbox *mailboxes = link_->mailboxes[link_->trades % 2];
        check(cudaStreamWaitEvent(copy_.get(), edges_done()), "order a copy");
        for (int side = 0; link_->staged && side < 2; side++)
            move(state, halo_.edges[side], mailboxes[side].edges, cudaMemcpyDeviceToHost);
        check(cudaStreamSynchronize(copy_.get()), "finish the edges of its part");
        link_->trade(link_, state);
        for (int side = 0; link_->staged && side < 2; side++)
            move(state, halo_.ghosts[side], mailboxes[side].ghosts, cudaMemcpyHostToDevice);
        check(cudaEventRecord(arrived_.get(), copy_.get()), "mark a copy");
        check(cudaStreamWaitEvent(compute, arrived_.get()), "wait for the ghosts");
    }

  private:
    void move(char *state, const slice &moved, char *host, cudaMemcpyKind kind) const {
        for (const extent &section : moved.sections) {
            char *device = state + section.offset;
            const bool out = kind == cudaMemcpyDeviceToHost;
            if (section.bytes > 0)
                check(cudaMemcpyAsync(out ? host : device, out ? device : host, section.bytes, kind,
                                      copy_.get()),
                      "copy planes for a neighbour");
            host += section.bytes;
        }
    }

    const struct halo &halo_;
    struct link *link_;
    Stream copy_ = make_stream();
    Event edges_done_ = make_event(), arrived_ = make_event();
};

#endif
