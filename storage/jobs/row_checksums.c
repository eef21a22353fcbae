#include "storage/jobs/row_checksums.h"

#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// Each value's XXH3 is seeded with its type and the one before it.
static void checksum(sqlite3_context *context, int count, sqlite3_value **values) {
    uint64_t sum = 0;
    for (int i = 0; i < count; i++) {
        const int type = sqlite3_value_type(values[i]);
        sum += (uint64_t)type;
        if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
            const void *bytes = sqlite3_value_blob(values[i]);
            const size_t size = (size_t)sqlite3_value_bytes(values[i]);
            if (!bytes && size > 0) {
                sqlite3_result_error_nomem(context);
                return;
            }
            sum = XXH3_64bits_withSeed(bytes ? bytes : "", size, sum);
        } else {
            const int64_t number = sqlite3_value_int64(values[i]);
            sum = XXH3_64bits_withSeed(&number, sizeof number, sum);
        }
    }
    sqlite3_result_int64(context, (int64_t)sum);
}

int row_checksums_define(sqlite3 *db) {
    return sqlite3_create_function(db, "checksum", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                   checksum, NULL, NULL);
}
