// What a snapshot's log holds, as a part of the record log's description.
#ifndef FDTD_STORAGE_RECORDS_SNAPSHOT_H
#define FDTD_STORAGE_RECORDS_SNAPSHOT_H

#include "common/checked.h"
#include "storage/records/cursor.h"

// Components are numbered Ex, Ey, Ez, Hx, Hy, Hz, from 0.
enum { RECORD_COMPONENTS = 6 };

// Frame n is of step n times `every`. Its points are [z][y][x], and are cut into pieces.
struct record_snapshot {
    const char *name;
    int component_count;
    uint8_t components[RECORD_COMPONENTS]; // in the order of the values
    int value_bytes;                       // of a float or a double
    int64_t run, every;
    int64_t count[3];             // along x, y and z
    const double *coordinates[3]; // in metres
};

enum { SNAPSHOT_PIECE_POINTS = 1 << 16 };

static inline int64_t snapshot_points(const struct record_snapshot *snapshot) {
    return size_mul(size_mul(snapshot->count[0], snapshot->count[1]), snapshot->count[2]);
}

static inline int64_t snapshot_pieces(const struct record_snapshot *snapshot) {
    return size_ceil_div(snapshot_points(snapshot), SNAPSHOT_PIECE_POINTS);
}

static inline int64_t snapshot_piece_points(const struct record_snapshot *snapshot, int64_t piece) {
    return size_min(snapshot_points(snapshot) - piece * SNAPSHOT_PIECE_POINTS,
                    SNAPSHOT_PIECE_POINTS);
}

static inline void snapshot_advance(const struct record_snapshot *snapshot,
                                    struct snapshot_place *place) {
    if (++place->piece >= snapshot_pieces(snapshot)) {
        place->piece = 0;
        place->frame++;
    }
}

static inline double snapshot_time(const struct record_snapshot *snapshot, double dt,
                                   int64_t frame) {
    return (double)(frame * snapshot->every) * dt;
}

#endif
