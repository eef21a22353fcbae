#include "api/formats/query.h"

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
