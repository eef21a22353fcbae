// What the result file's writer and reader share. Private to this folder.
#ifndef FDTD_STORAGE_RESULTS_HDF5_SUPPORT_H
#define FDTD_STORAGE_RESULTS_HDF5_SUPPORT_H

#include "common/error.h"
#include "storage/results/result.h"

#include <hdf5.h>

enum { RESULT_FORMAT_VERSION = 1 };

// The root has this attribute if the file was written with checksums.
#define CHECKSUMS_ATTRIBUTE "checksums"

// A monitor's attribute that lists, with spaces, the arrays that xarray is to take for coordinates.
#define COORDINATES_ATTRIBUTE "coordinates"

// Every use of HDF5 lies between these two.
void hdf5_lock(void);
void hdf5_unlock(void);

// Closes an identifier of any kind. False if that fails, or if it is that of a failed call.
bool hdf5_close(hid_t id);

// The caller closes each of these two.
hid_t hdf5_element_type(enum result_element element);
hid_t hdf5_text_type(void);

bool hdf5_set_attribute(hid_t object, const char *name, hid_t type, int rank, hsize_t length,
                        const void *values);
bool hdf5_set_text(hid_t object, const char *name, const char *text);
bool hdf5_set_attributes(hid_t object, const json_t *attributes);

// An attribute that is a string, a number or a list of numbers. NULL if it is missing or other.
json_t *hdf5_get_attribute(hid_t object, const char *name);
json_t *hdf5_get_attributes(hid_t object);

#endif
