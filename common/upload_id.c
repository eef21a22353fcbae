#include "common/upload_id.h"

#include <nettle/base16.h>
#include <string.h>

enum { PREFIX_LENGTH = sizeof UPLOAD_ID_PREFIX - 1 };

struct upload_id upload_id_of(struct sha256_ctx *hash) {
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(hash, sizeof digest, digest);
    struct upload_id id = {UPLOAD_ID_PREFIX};
    base16_encode_update(id.text + PREFIX_LENGTH, sizeof digest, digest);
    return id;
}

bool upload_id_parse(const char *text, struct upload_id *id) {
    return strncmp(text, UPLOAD_ID_PREFIX, PREFIX_LENGTH) == 0 &&
           upload_id_from_digits(text + PREFIX_LENGTH, id);
}

bool upload_id_from_digits(const char *digits, struct upload_id *id) {
    if (strspn(digits, "0123456789abcdef") != UPLOAD_ID_DIGITS || digits[UPLOAD_ID_DIGITS])
        return false;
    *id = (struct upload_id){UPLOAD_ID_PREFIX};
    memcpy(id->text + PREFIX_LENGTH, digits, UPLOAD_ID_DIGITS);
    return true;
}

const char *upload_id_digits(const struct upload_id *id) {
    return id->text + PREFIX_LENGTH;
}
