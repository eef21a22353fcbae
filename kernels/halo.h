// What passes between the engines of neighbouring parts of a grid: see subdomain.h.
//
// The cuts go across an engine's slowest axis. So some planes of its state are a few extents of
// memory, which are the same bytes in every engine that holds those planes, and need no packing.
#ifndef FDTD_KERNELS_HALO_H
#define FDTD_KERNELS_HALO_H

#include <stdbool.h>
#include <stdint.h>

// The fields, the CPML's memory along each axis, and the poles'.
enum { STATE_SECTIONS = 5 };

struct extent {
    int64_t offset, bytes; // in STATE_FIELDS
};

// Some planes of the state.
struct slice {
    struct extent sections[STATE_SECTIONS];
};

static inline int64_t slice_bytes(const struct slice *slice) {
    int64_t bytes = 0;
    for (int section = 0; section < STATE_SECTIONS; section++)
        bytes += slice->sections[section].bytes;
    return bytes;
}

// Pairs are for the low and the high side. Its edges are the neighbours' ghosts.
struct halo {
    struct slice owned, edges[2], ghosts[2];
};

// Host memory for the sections of one side, one after another.
struct mailbox {
    char *edges, *ghosts;
};

// An engine's way to its neighbours.
struct link {
    // Sends both edges, and waits for both ghosts.
    void (*trade)(struct link *link, char *state);
    // A link that cannot reach the state has mailboxes, which the engine fills before a trade and
    // empties after it. A neighbour may read one until its next trade, so they take turns.
    bool staged;
    struct mailbox mailboxes[2][2]; // [trades % 2][side]
    int64_t trades;
};

#endif
