// Between the cards of one host, an MPI that cannot reach them would copy each plane once more, and
// one core copies slower than a card's bus. So there the edges go into a window of memory that MPI
// shares, from which the neighbour's card fetches them, and the messages are empty.
#include "split/link.h"

#include "common/checked.h"
#include "kernels/array.h"
#include "split/ranks.h"
#include "split/waiting.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/statvfs.h>

enum { PAGE_BYTES = 4096, WORD_BYTES = sizeof(uint64_t), BOXES = 4 }; // for each turn and side

struct mpi_link {
    struct link link; // first, so that trade can find the rest
    struct halo halo;
    int neighbours[2];
    bool shares[2];
    MPI_Comm trading;
    MPI_Win window; // of this host's ranks
    int64_t box_bytes;
    struct array boxes; // of edges, then of ghosts
};

// A message's tag is its section and the way that it travels.
static int post(const struct mpi_link *link, char *state, int side, bool sending,
                MPI_Request *requests) {
    const struct mailbox *mailbox = &link->link.mailboxes[link->link.trades % 2][side];
    const struct slice *slice = sending ? &link->halo.edges[side] : &link->halo.ghosts[side];
    const int sections = link->shares[side] ? 1 : STATE_SECTIONS;
    int64_t packed = 0;
    for (int section = 0; section < sections; section++) {
        const struct extent extent = slice->sections[section];
        char *bytes = link->link.staged ? (sending ? mailbox->edges : mailbox->ghosts) + packed
                                        : state + extent.offset;
        const int words = link->shares[side] ? 0 : (int)(extent.bytes / WORD_BYTES);
        const int tag = 2 * section + (sending ? side : !side);
        if (sending)
            MPI_Isend(bytes, words, MPI_UINT64_T, link->neighbours[side], tag, link->trading,
                      &requests[section]);
        else
            MPI_Irecv(bytes, words, MPI_UINT64_T, link->neighbours[side], tag, link->trading,
                      &requests[section]);
        packed += extent.bytes;
    }
    return sections;
}

static void trade(struct link *base, char *state) {
    const struct mpi_link *link = (struct mpi_link *)base;
    MPI_Request requests[4 * STATE_SECTIONS];
    int count = 0;
    for (int sending = 0; sending < 2; sending++)
        for (int side = 0; side < 2; side++)
            if (link->neighbours[side] >= 0)
                count += post(link, state, side, sending, requests + count);
    await_requests(requests, count);
    base->trades++;
}

// A box has pages to itself, because a card pins whole pages, and each only once.
static char *box_at(const struct mpi_link *link, char *boxes, int turn, int side) {
    return boxes + -(uintptr_t)boxes % PAGE_BYTES + (2 * turn + side) * link->box_bytes;
}

// Open MPI hangs if it has no room for a window.
static bool has_room(int64_t bytes) {
    struct statvfs space;
    return statvfs("/dev/shm", &space) == 0 &&
           size_mul((int64_t)space.f_bavail, (int64_t)space.f_frsize) > size_mul(bytes, 2);
}

static int rank_on_host(MPI_Comm host, int rank) {
    MPI_Group all, own;
    int found = MPI_UNDEFINED;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Comm_group(host, &own);
    if (rank >= 0)
        MPI_Group_translate_ranks(all, 1, &rank, own, &found);
    MPI_Group_free(&all);
    MPI_Group_free(&own);
    return found;
}

static void share_side(struct mpi_link *link, int side, char *own, int neighbour) {
    MPI_Aint bytes;
    int unit;
    char *theirs = NULL;
    MPI_Win_shared_query(link->window, neighbour, &bytes, &unit, (void *)&theirs);
    link->shares[side] = true;
    for (int turn = 0; turn < 2; turn++)
        link->link.mailboxes[turn][side] =
            (struct mailbox){box_at(link, own, turn, side), box_at(link, theirs, turn, !side)};
}

// True if any two ranks share.
static bool share_boxes(struct mpi_link *link) {
    MPI_Comm host;
    int ranks = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &ranks);
    const int64_t bytes = BOXES * link->box_bytes + PAGE_BYTES;
    double lacks_room = !has_room(size_mul(bytes, ranks));
    ranks_greatest(&lacks_room, 1);
    if (lacks_room == 0 && ranks > 1) {
        char *own = NULL;
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, host, (void *)&own, &link->window);
        for (int side = 0; side < 2; side++) {
            const int neighbour = rank_on_host(host, link->neighbours[side]);
            if (neighbour != MPI_UNDEFINED)
                share_side(link, side, own, neighbour);
        }
    }
    MPI_Comm_free(&host);
    double shares = link->shares[0] || link->shares[1];
    ranks_greatest(&shares, 1);
    return shares > 0;
}

// Pages that are never touched take no memory.
static bool create_boxes(struct mpi_link *link, struct error *error) {
    if (!array_create(&link->boxes, 2L * BOXES, link->box_bytes, error))
        return false;
    char *edges = link->boxes.data, *ghosts = edges + BOXES * link->box_bytes;
    for (int turn = 0; turn < 2; turn++)
        for (int side = 0; side < 2; side++)
            link->link.mailboxes[turn][side] =
                (struct mailbox){box_at(link, edges, turn, side), box_at(link, ghosts, turn, side)};
    return true;
}

static bool prepare(struct mpi_link *link, int64_t most_bytes, struct error *error) {
    link->box_bytes = size_ceil_div(most_bytes, PAGE_BYTES) * PAGE_BYTES;
    if (most_bytes / WORD_BYTES > INT_MAX)
        return error_at(error, "too_large", "/grid",
                        "the grid's planes are too large to be exchanged; use larger cells");
    return !link->link.staged || create_boxes(link, error);
}

struct link *link_open(const struct halo *halo, const int neighbours[2], enum route *route,
                       struct error *error) {
    double most_bytes =
        (double)size_max(slice_bytes(&halo->edges[0]), slice_bytes(&halo->edges[1]));
    ranks_greatest(&most_bytes, 1);
    struct mpi_link *link = malloc(sizeof *link);
    if (link)
        *link = (struct mpi_link){.link = {.trade = trade, .staged = *route != ROUTE_DIRECT},
                                  .halo = *halo,
                                  .neighbours = {neighbours[0], neighbours[1]},
                                  .window = MPI_WIN_NULL};
    const bool ok = link ? prepare(link, (int64_t)most_bytes, error) : error_no_memory(error);
    if (!ranks_agree(ok, error) || !ok) {
        if (link)
            array_free(&link->boxes);
        free(link);
        return NULL;
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &link->trading);
    if (*route == ROUTE_SHARED && !share_boxes(link))
        *route = ROUTE_STAGED;
    return &link->link;
}

void link_close(struct link *base) {
    struct mpi_link *link = (struct mpi_link *)base;
    if (!link)
        return;
    ranks_greatest(&(double){0}, 1); // No card is reading the window after this.
    if (link->window != MPI_WIN_NULL)
        MPI_Win_free(&link->window);
    MPI_Comm_free(&link->trading);
    array_free(&link->boxes);
    free(link);
}
