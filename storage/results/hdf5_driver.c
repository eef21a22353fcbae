#include "storage/results/hdf5_driver.h"

#include "common/checked.h"
#include "storage/results/hdf5_support.h"

#include <stdlib.h>

struct driver_file {
    H5FD_t base; // first, as HDF5 wants
    struct hdf5_storage *storage;
    haddr_t allocated;
};

// What a list of access properties carries for the driver.
struct driver_info {
    struct hdf5_storage *storage;
};

static struct hdf5_storage *storage_of(const H5FD_t *file) {
    return ((const struct driver_file *)file)->storage;
}

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t limit) {
    (void)name, (void)flags, (void)limit;
    const struct driver_info *info = H5Pget_driver_info(access);
    struct driver_file *file = info ? calloc(1, sizeof *file) : NULL;
    if (!file)
        return NULL;
    file->storage = info->storage;
    return &file->base;
}

static herr_t close_file(H5FD_t *file) {
    free(file);
    return 0;
}

// Those of HDF5's default driver, so that a file is laid out as usual.
static herr_t name_features(const H5FD_t *file, unsigned long *features) {
    (void)file;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                H5FD_FEAT_DATA_SIEVE | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *file, H5FD_mem_t type) {
    (void)type;
    return ((const struct driver_file *)file)->allocated;
}

static herr_t set_allocated(H5FD_t *file, H5FD_mem_t type, haddr_t end) {
    (void)type;
    ((struct driver_file *)file)->allocated = end;
    return 0;
}

static haddr_t get_length(const H5FD_t *file, H5FD_mem_t type) {
    (void)type;
    return (haddr_t)storage_of(file)->bytes;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                         size_t size, void *bytes) {
    (void)type, (void)transfer;
    struct hdf5_storage *storage = storage_of(file);
    const int64_t offset = (int64_t)address;
    struct error error;
    if (storage->draft
            ? draft_file_read(storage->draft, offset, (int64_t)size, bytes, &error)
            : checked_file_read(storage->published, offset, (int64_t)size, bytes, &error))
        return 0;
    storage->failed = true;
    storage->error = error;
    return -1;
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address,
                          size_t size, const void *bytes) {
    (void)type, (void)transfer;
    struct hdf5_storage *storage = storage_of(file);
    if (!storage->draft)
        return -1;
    storage->bytes = size_max(storage->bytes, (int64_t)(address + size));
    if (!storage->failed)
        storage->failed = !draft_file_write(storage->draft, (int64_t)address, bytes, (int64_t)size,
                                            &storage->error);
    return 0;
}

// The file itself gets this length when it is published.
static herr_t set_length(H5FD_t *file, hid_t transfer, hbool_t closing) {
    (void)transfer, (void)closing;
    storage_of(file)->bytes = (int64_t)get_allocated(file, H5FD_MEM_DEFAULT);
    return 0;
}

static const H5FD_class_t driver_class = {
#ifdef H5FD_CLASS_VERSION // from HDF5 1.14 on
    .version = H5FD_CLASS_VERSION,
    .value = H5_VFD_RESERVED, // the first that is left to applications
#endif
    .name = "fdtdd",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_WEAK,
    .fapl_size = sizeof(struct driver_info),
    .open = open_file,
    .close = close_file,
    .query = name_features,
    .get_eoa = get_allocated,
    .set_eoa = set_allocated,
    .get_eof = get_length,
    .read = read_bytes,
    .write = write_bytes,
    .truncate = set_length,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

hid_t hdf5_open(struct hdf5_storage *storage) {
    static hid_t driver = H5I_INVALID_HID;
    if (driver < 0)
        driver = H5FDregister(&driver_class);
    if (storage->published)
        storage->bytes = checked_file_status(storage->published)->st_size;
    hid_t file = H5I_INVALID_HID, access = H5Pcreate(H5P_FILE_ACCESS);
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    // The layout of HDF5 1.8 is compact, and every reader knows it. Without dates, a file that is
    // made again has the same bytes.
    if (H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18) >= 0 &&
        H5Pset_obj_track_times(creation, false) >= 0 &&
        H5Pset_driver(access, driver, &(struct driver_info){storage}) >= 0)
        file = storage->draft
                   ? H5Fcreate(storage->draft->path, H5F_ACC_TRUNC, creation, access)
                   : H5Fopen(checked_file_path(storage->published), H5F_ACC_RDONLY, access);
    hdf5_close(creation);
    hdf5_close(access);
    return file;
}
