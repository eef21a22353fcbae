// The file driver through which HDF5 reads and writes result files. Private to this folder.
//
// HDF5 gets only bytes that were checked. It is never told of a write that fails, as it cannot
// then close the file, or free its memory.
#ifndef FDTD_STORAGE_RESULTS_HDF5_DRIVER_H
#define FDTD_STORAGE_RESULTS_HDF5_DRIVER_H

#include "storage/results/checked_file.h"
#include "storage/results/draft_file.h"

#include <hdf5.h>

// Starts as all zeros, but for one of the first two. It must outlive HDF5's use of the file.
struct hdf5_storage {
    struct checked_file *published;
    struct draft_file *draft;
    int64_t bytes; // of the HDF5 data

    // Look at this after HDF5's calls, whatever they return. Once it is set, nothing is written.
    bool failed;
    struct error error;
};

// Opens the published file, or creates one in the draft. Needs hdf5_lock.
hid_t hdf5_open(struct hdf5_storage *storage);

#endif
