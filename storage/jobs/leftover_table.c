#include "storage/jobs/leftover_table.h"

#include "storage/jobs/change.h"

bool store_expect_upload(struct store *store, const char *digits, struct error *error) {
    struct statement query =
        statement_begin(store, "REPLACE INTO leftovers VALUES ('files/' || ?1)", error);
    statement_bind_text(&query, 1, digits);
    return change_execute(store, &query) >= 0;
}

bool store_has_leftover(struct store *store, const char *place, bool *found, struct error *error) {
    struct statement query =
        statement_begin(store, "SELECT 1 FROM leftovers WHERE place = ?1", error);
    statement_bind_text(&query, 1, place);
    *found = statement_next_row(&query);
    return statement_end(&query);
}

bool store_forget_leftovers(struct store *store, struct error *error) {
    int64_t any;
    struct statement query = statement_begin(store, "SELECT 1 FROM leftovers", error);
    if (!statement_read_number(&query, &any))
        return false;
    if (!any)
        return true;
    query = statement_begin(store, "DELETE FROM leftovers", error);
    return change_execute(store, &query) >= 0;
}
