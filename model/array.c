#include "model/array.h"

#include "common/checked.h"

#include <stdlib.h>

void *array_grow(void *items, int64_t *capacity, int64_t wanted, size_t item_size) {
    const int64_t grown = size_max(size_max(wanted, 16), size_mul(*capacity, 2));
    void *moved = reallocarray(items, (size_t)grown, item_size);
    if (!moved)
        return items;
    *capacity = grown;
    return moved;
}
