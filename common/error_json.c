#include "common/error_json.h"

json_t *error_to_json(const struct error *error) {
    return json_pack("{s:s, s:s, s:s}", "code", error->code, "message", error->message, "path",
                     error->path);
}
