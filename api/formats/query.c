#include "api/formats/query.h"

#include "common/checked.h"
#include "common/limit_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 18 }; // never overflows

bool query_index(const char *key, const char *text, int64_t *index, struct error *error) {
    if (!text)
        return true;
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > MAX_DIGITS || text[digits] != '\0')
        return error_set(error, "bad_query", "%s must be a whole number from 0 up, as in %s=100",
                         key, key);
    *index = strtoll(text, NULL, 10);
    return true;
}

bool query_number(const char *key, const char *text, double *value, struct error *error) {
    if (!text)
        return true;
    char *end;
    *value = strtod(text, &end);
    return (end > text && !*end && isfinite(*value)) ||
           error_set(error, "bad_query", "%s must be a number without a unit, as in %s=1.5e-3", key,
                     key);
}

static int64_t within_limits(int64_t pixels) {
    return size_min(size_max(pixels, PICTURE_LEAST_PIXELS), LIMIT_PICTURE_PIXELS);
}

static bool query_pixels(const char *key, const char *text, int64_t *pixels, struct error *error) {
    return (query_index(key, text, pixels, error) && within_limits(*pixels) == *pixels) ||
           error_set(error, "bad_query", "%s must be a whole number of pixels from %d to %d", key,
                     PICTURE_LEAST_PIXELS, LIMIT_PICTURE_PIXELS);
}

bool query_picture_size(const char *width, const char *height, struct picture_size *size,
                        struct error *error) {
    *size = (struct picture_size){PICTURE_WIDTH, PICTURE_HEIGHT};
    if (!query_pixels("width", width, &size->width, error) ||
        !query_pixels("height", height, &size->height, error))
        return false;
    if (!height)
        size->height = within_limits(size->width * PICTURE_HEIGHT / PICTURE_WIDTH);
    else if (!width)
        size->width = within_limits(size->height * PICTURE_WIDTH / PICTURE_HEIGHT);
    return true;
}

bool query_each_item(const char *list,
                     bool (*take)(const char *item, void *context, struct error *error),
                     void *context, struct error *error) {
    char *copy = strdup(list);
    bool taken = copy || error_no_memory(error);
    for (char *rest = copy; taken && rest;)
        taken = take(strsep(&rest, ","), context, error);
    free(copy);
    return taken;
}
