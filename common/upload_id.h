// An upload's id: "sha256:", and the hash of its content in 64 lower-case hex digits.
#ifndef FDTD_COMMON_UPLOAD_ID_H
#define FDTD_COMMON_UPLOAD_ID_H

#include <nettle/sha2.h>
#include <stdbool.h>

#define UPLOAD_ID_PREFIX "sha256:"

enum { UPLOAD_ID_DIGITS = 2 * SHA256_DIGEST_SIZE };

// Always well formed, so its digits are safe as a file's name.
struct upload_id {
    char text[sizeof UPLOAD_ID_PREFIX + UPLOAD_ID_DIGITS];
};

// Ends a hash that has been fed the whole content.
struct upload_id upload_id_of(struct sha256_ctx *hash);

bool upload_id_parse(const char *text, struct upload_id *id);
bool upload_id_from_digits(const char *digits, struct upload_id *id);

const char *upload_id_digits(const struct upload_id *id);

#endif
