#include "tuning/card.h"

json_t *card_to_json(const struct card *card) {
    return json_pack("{s:i, s:i, s:f, s:f, s:I}", "multiprocessors", card->multiprocessors,
                     "shared_bytes", card->shared_bytes, "clock_hertz", card->clock_hertz,
                     "bytes_per_second", card->bytes_per_second, "memory_bytes",
                     (json_int_t)card->memory_bytes);
}

bool card_from_json(json_t *json, struct card *card) {
    json_int_t memory_bytes;
    if (json_unpack(json, "{s:i, s:i, s:F, s:F, s:I}", "multiprocessors", &card->multiprocessors,
                    "shared_bytes", &card->shared_bytes, "clock_hertz", &card->clock_hertz,
                    "bytes_per_second", &card->bytes_per_second, "memory_bytes",
                    &memory_bytes) != 0)
        return false;
    card->memory_bytes = memory_bytes;
    return card->multiprocessors > 0 && card->clock_hertz > 0 && card->bytes_per_second > 0;
}
