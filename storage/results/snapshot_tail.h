// Follows some of a job's snapshots, piece by piece, in the order of run, step, snapshot and piece.
// It reads their logs, or the result file once that has replaced them, and keeps no file open.
//
// Error codes are those of source.h.
#ifndef FDTD_STORAGE_RESULTS_SNAPSHOT_TAIL_H
#define FDTD_STORAGE_RESULTS_SNAPSHOT_TAIL_H

#include "storage/records/reader.h"

struct snapshot_piece {
    struct snapshot_place place;
    const void *values; // [component][point], until the next call
};

struct snapshot_tail;

// It follows no snapshot yet. The description must outlive it.
struct snapshot_tail *snapshot_tail_open(const char *folder,
                                         const struct record_description *description,
                                         struct error *error);
void snapshot_tail_close(struct snapshot_tail *tail); // accepts NULL

// Follows this snapshot too, from that step on. The piece `after`, if it is not NULL, and all
// before it are left out.
bool snapshot_tail_add(struct snapshot_tail *tail, int64_t snapshot, int64_t from_step,
                       const struct snapshot_place *after, struct error *error);

// RECORD_NONE also if the next piece is no earlier than the first sample of `rival`, which may be
// NULL.
enum record_status snapshot_tail_next(struct snapshot_tail *tail, enum record_log_state state,
                                      const struct record *rival, struct snapshot_piece *piece,
                                      struct error *error);

#endif
