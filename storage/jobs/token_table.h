// What the job store knows of bearer tokens: whose each is, and its hash, but never the secret.
// Calls fail as those of store.h do.
#ifndef FDTD_STORAGE_JOBS_TOKEN_TABLE_H
#define FDTD_STORAGE_JOBS_TOKEN_TABLE_H

#include "common/limit_table.h"
#include "storage/jobs/store.h"

enum { TOKEN_HASH_SIZE = 65 };

struct token {
    int64_t id;                 // never given out twice
    char hash[TOKEN_HASH_SIZE]; // the secret's SHA-256, in hex
    char owner[JOB_OWNER_SIZE];
    char name[LIMIT_NAME_BYTES + 1];
    bool read_only;
    int64_t created; // milliseconds since 1970
};

// Sets token->id. Fails with "too_many_tokens" if the owner has as many as they may.
bool store_add_token(struct store *store, struct token *token, struct error *error);

// Fails with "not_found" unless the token is `owner`'s. A NULL owner stands for anyone.
bool store_delete_token(struct store *store, int64_t id, const char *owner, struct error *error);

// A suspended token opens nothing and is in no listing, but can be put in force again.
bool store_suspend_token(struct store *store, int64_t id, bool suspended, struct error *error);

typedef bool token_taker(void *context, const struct token *token, struct error *error);

// Those in force, or the others: oldest first, until `take` fails.
bool store_each_token(struct store *store, token_taker *take, void *context, struct error *error);
bool store_each_suspended_token(struct store *store, token_taker *take, void *context,
                                struct error *error);

#endif
