#include "storage/results/hdf5_support.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_ATTRIBUTE_VALUES = 1 << 20 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void hdf5_lock(void) {
    static bool started;
    pthread_mutex_lock(&mutex);
    if (!started)
        H5dont_atexit(); // its clean-up crashes on a file whose closing failed
    started = true;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL); // a setting of each thread
}

void hdf5_unlock(void) {
    pthread_mutex_unlock(&mutex);
}

bool hdf5_close(hid_t id) {
    return id >= 0 && H5Idec_ref(id) >= 0;
}

// Gives up an identifier whose setting-up failed.
static hid_t checked(hid_t id, bool ready) {
    if (ready)
        return id;
    hdf5_close(id);
    return H5I_INVALID_HID;
}

hid_t hdf5_element_type(enum result_element element) {
    if (element != RESULT_COMPLEX128)
        return H5Tcopy(element == RESULT_FLOAT32 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE);
    hid_t type = H5Tcreate(H5T_COMPOUND, 2 * sizeof(double));
    return checked(type, H5Tinsert(type, "r", 0, H5T_IEEE_F64LE) >= 0 &&
                             H5Tinsert(type, "i", sizeof(double), H5T_IEEE_F64LE) >= 0);
}

hid_t hdf5_text_type(void) {
    hid_t type = H5Tcopy(H5T_C_S1);
    return checked(type,
                   H5Tset_size(type, H5T_VARIABLE) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0);
}

bool hdf5_set_attribute(hid_t object, const char *name, hid_t type, int rank, hsize_t length,
                        const void *values) {
    hid_t space = H5Screate_simple(rank, &length, NULL);
    hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool written = H5Awrite(attribute, type, values) >= 0;
    hdf5_close(space);
    return hdf5_close(attribute) && written;
}

bool hdf5_set_text(hid_t object, const char *name, const char *text) {
    hid_t type = hdf5_text_type();
    bool written = hdf5_set_attribute(object, name, type, 0, 0, &text);
    hdf5_close(type);
    return written;
}

static bool is_number_list(const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_number(json_array_get(value, i)))
            return false;
    return json_array_size(value) > 0;
}

static bool set_number_list(hid_t object, const char *name, const json_t *list) {
    size_t count = json_array_size(list);
    double *numbers = calloc(count, sizeof *numbers);
    if (!numbers)
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = json_number_value(json_array_get(list, i));
    bool written = hdf5_set_attribute(object, name, H5T_NATIVE_DOUBLE, 1, count, numbers);
    free(numbers);
    return written;
}

static bool set_json(hid_t object, const char *name, const json_t *value) {
    if (json_is_string(value))
        return hdf5_set_text(object, name, json_string_value(value));
    if (json_is_integer(value))
        return hdf5_set_attribute(object, name, H5T_NATIVE_INT64, 0, 0,
                                  &(int64_t){json_integer_value(value)});
    if (json_is_real(value))
        return hdf5_set_attribute(object, name, H5T_NATIVE_DOUBLE, 0, 0,
                                  &(double){json_real_value(value)});
    if (is_number_list(value))
        return set_number_list(object, name, value);
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    bool written = text && hdf5_set_text(object, name, text);
    free(text);
    return written;
}

bool hdf5_set_attributes(hid_t object, const json_t *attributes) {
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)attributes, name, value)
        if (!json_is_null(value) && !set_json(object, name, value))
            return false;
    return true;
}

static json_t *get_text(hid_t attribute) {
    hid_t type = hdf5_text_type();
    char *text = NULL;
    json_t *json = H5Aread(attribute, type, &text) >= 0 ? json_string(text) : NULL;
    H5free_memory(text);
    hdf5_close(type);
    return json;
}

static json_t *get_number_list(hid_t attribute, size_t count) {
    double *numbers = calloc(count, sizeof *numbers);
    bool read = numbers && H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers) >= 0;
    json_t *list = read ? json_array() : NULL;
    for (size_t i = 0; list && i < count; i++) {
        if (json_array_append_new(list, json_real(numbers[i])) != 0) {
            json_decref(list);
            list = NULL;
        }
    }
    free(numbers);
    return list;
}

static json_t *get_json(hid_t attribute, H5T_class_t class, hid_t space) {
    if (H5Sget_simple_extent_type(space) != H5S_SCALAR) {
        hssize_t count = H5Sget_simple_extent_npoints(space);
        bool fits = class == H5T_FLOAT && count > 0 && count <= MAX_ATTRIBUTE_VALUES;
        return fits ? get_number_list(attribute, (size_t)count) : NULL;
    }
    int64_t integer;
    double real;
    if (class == H5T_INTEGER && H5Aread(attribute, H5T_NATIVE_INT64, &integer) >= 0)
        return json_integer(integer);
    if (class == H5T_FLOAT && H5Aread(attribute, H5T_NATIVE_DOUBLE, &real) >= 0)
        return json_real(real);
    return class == H5T_STRING ? get_text(attribute) : NULL;
}

json_t *hdf5_get_attribute(hid_t object, const char *name) {
    if (H5Aexists(object, name) <= 0)
        return NULL;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    hid_t type = H5Aget_type(attribute);
    hid_t space = H5Aget_space(attribute);
    json_t *json = get_json(attribute, H5Tget_class(type), space);
    hdf5_close(space);
    hdf5_close(type);
    hdf5_close(attribute);
    return json;
}

static herr_t collect_attribute(hid_t object, const char *name, const H5A_info_t *info,
                                void *attributes) {
    (void)info;
    return json_object_set_new(attributes, name, hdf5_get_attribute(object, name));
}

json_t *hdf5_get_attributes(hid_t object) {
    json_t *attributes = json_object();
    if (H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, collect_attribute, attributes) >= 0)
        return attributes;
    json_decref(attributes);
    return NULL;
}
