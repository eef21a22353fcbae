#include "storage/jobs/token_table.h"

#include "storage/jobs/statement.h"

#include <stdio.h>
#include <string.h>

bool store_add_token(struct store *store, struct token *token, struct error *error) {
    struct statement query = statement_begin(
        store,
        "INSERT INTO tokens (hash, owner, name, scope, created) SELECT ?1, ?2, ?3, ?4, ?5 "
        "WHERE (SELECT count(*) FROM tokens WHERE owner = ?2) < ?6",
        error);
    statement_bind_text(&query, 1, token->hash);
    statement_bind_text(&query, 2, token->owner);
    statement_bind_text(&query, 3, token->name);
    statement_bind_text(&query, 4, token->read_only ? "read" : "full");
    statement_bind_number(&query, 5, token->created);
    statement_bind_number(&query, 6, LIMIT_OWNER_TOKENS);
    if (!statement_execute(&query))
        return false;
    if (sqlite3_changes(store->db) == 0)
        return error_set(error, "too_many_tokens", "%s has %d tokens already; revoke some",
                         token->owner, LIMIT_OWNER_TOKENS);
    token->id = sqlite3_last_insert_rowid(store->db);
    return true;
}

bool store_delete_token(struct store *store, int64_t id, const char *owner, struct error *error) {
    struct statement query = statement_begin(
        store, "DELETE FROM tokens WHERE id = ?1 AND (?2 IS NULL OR owner = ?2)", error);
    statement_bind_number(&query, 1, id);
    statement_bind_text(&query, 2, owner);
    return statement_execute(&query) &&
           (sqlite3_changes(store->db) > 0 ||
            error_set(error, "not_found",
                      "you have no token with that id; GET /v1/tokens or "
                      "fdtdctl token list shows yours"));
}

bool store_each_token(struct store *store,
                      bool (*take)(void *context, const struct token *token, struct error *error),
                      void *context, struct error *error) {
    struct statement query = statement_begin(
        store, "SELECT id, hash, owner, name, scope, created FROM tokens ORDER BY id", error);
    while (statement_next_row(&query)) {
        struct token token = {.id = sqlite3_column_int64(query.handle, 0),
                              .read_only = strcmp(statement_text(&query, 4), "full") != 0,
                              .created = sqlite3_column_int64(query.handle, 5)};
        (void)snprintf(token.hash, sizeof token.hash, "%s", statement_text(&query, 1));
        (void)snprintf(token.owner, sizeof token.owner, "%s", statement_text(&query, 2));
        (void)snprintf(token.name, sizeof token.name, "%s", statement_text(&query, 3));
        query.ok = take(context, &token, error);
    }
    return statement_end(&query);
}
