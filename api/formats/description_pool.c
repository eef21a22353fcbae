#include "api/formats/description_pool.h"

#include <pthread.h>
#include <stdlib.h>

struct entry {
    struct entry *next;
    struct record_description *description;
    int64_t holders;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;

static struct entry *add_entry(const struct record_description *description, struct error *error) {
    struct entry *entry = malloc(sizeof *entry);
    if (!entry) {
        (void)error_no_memory(error);
        return NULL;
    }
    *entry = (struct entry){entries, record_description_copy(description, error), 0};
    if (entry->description)
        return entries = entry;
    free(entry);
    return NULL;
}

const struct record_description *description_acquire(const struct record_description *description,
                                                     struct error *error) {
    pthread_mutex_lock(&lock);
    struct entry *entry = entries;
    while (entry && !record_description_equal(entry->description, description))
        entry = entry->next;
    if (!entry)
        entry = add_entry(description, error);
    if (entry)
        entry->holders++;
    pthread_mutex_unlock(&lock);
    return entry ? entry->description : NULL;
}

void description_release(const struct record_description *pooled) {
    pthread_mutex_lock(&lock);
    struct entry **link = &entries;
    while (*link && (*link)->description != pooled)
        link = &(*link)->next;
    struct entry *entry = *link;
    if (entry && --entry->holders == 0) {
        *link = entry->next;
        free(entry->description);
        free(entry);
    }
    pthread_mutex_unlock(&lock);
}
