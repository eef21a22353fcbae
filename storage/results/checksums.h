// The checksums of a result file, version 1. Private to this folder and its tests.
//
// They follow the HDF5 data in the same file, where HDF5's readers ignore them. So they are
// synced, renamed and copied with what they cover.
//
//     data      the HDF5 file, taken as blocks of CHECKED_BLOCK_BYTES; the last may be shorter
//     table     the XXH3 of each block, as a uint64
//     footer    a struct checksum_footer
//
// A file of version 0.1.0 ends where its HDF5 superblock says that the data does. A newer one that
// is cut just there is told by its root's CHECKSUMS_ATTRIBUTE.
#ifndef FDTD_STORAGE_RESULTS_CHECKSUMS_H
#define FDTD_STORAGE_RESULTS_CHECKSUMS_H

#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define CHECKSUM_MAGIC 0x43544446U // "FDTC"

enum { CHECKSUM_VERSION = 1, CHECKED_BLOCK_BYTES = 16 << 10 };

// Every later version ends with the same last three fields.
struct checksum_footer {
    int64_t data_bytes;
    uint64_t place; // folder_place of the folder that it was written in
    uint64_t table_checksum;
    uint32_t magic, version;
    uint64_t checksum; // of the bytes above
};

_Static_assert(sizeof(struct checksum_footer) == 40, "a footer has no padding");

static inline uint64_t footer_checksum(const struct checksum_footer *footer) {
    return XXH3_64bits(footer, offsetof(struct checksum_footer, checksum));
}

#endif
