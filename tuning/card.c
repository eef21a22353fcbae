#include "tuning/card.h"

#include "common/checked.h"

json_t *card_to_json(const struct card *card) {
    return json_pack("{s:i, s:i, s:f, s:f, s:I}", "multiprocessors", card->multiprocessors,
                     "shared_bytes", card->shared_bytes, "clock_hertz", card->clock_hertz,
                     "bytes_per_second", card->bytes_per_second, "memory_bytes",
                     (json_int_t)card->memory_bytes);
}

// Far beyond any card. Within these, the tuner's arithmetic cannot overflow.
enum { MOST_MULTIPROCESSORS = 1 << 16, MOST_SHARED_BYTES = 1 << 24 };

static bool is_rate(double per_second) {
    return per_second >= 1 && per_second <= 1e30;
}

bool card_from_json(json_t *json, struct card *card) {
    json_int_t memory_bytes;
    if (json_unpack(json, "{s:i, s:i, s:F, s:F, s:I}", "multiprocessors", &card->multiprocessors,
                    "shared_bytes", &card->shared_bytes, "clock_hertz", &card->clock_hertz,
                    "bytes_per_second", &card->bytes_per_second, "memory_bytes",
                    &memory_bytes) != 0)
        return false;
    card->memory_bytes = memory_bytes;
    return card->multiprocessors > 0 && card->multiprocessors <= MOST_MULTIPROCESSORS &&
           card->shared_bytes >= 0 && card->shared_bytes <= MOST_SHARED_BYTES &&
           is_rate(card->clock_hertz) && is_rate(card->bytes_per_second);
}

int64_t card_share_bytes(const struct card *card, int sharers) {
    return size_max(
        size_add(card->memory_bytes, CARD_OVERHEAD_BYTES) / sharers - CARD_OVERHEAD_BYTES, 0);
}
