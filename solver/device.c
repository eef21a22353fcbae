#include "solver/device.h"

#include "common/error_json.h"
#include "solver/host.h"
#include "solver/protocol.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CARDS = 64, ID_BYTES = 16 };

static void card_id(const struct cuda_device *card, char id[ID_BYTES]) {
    (void)snprintf(id, ID_BYTES, "cuda%d", card->ordinal);
}

static json_t *card_to_json(const struct cuda_device *card) {
    char id[ID_BYTES];
    card_id(card, id);
    return json_pack("{s:s, s:s, s:s, s:s, s:I}", "id", id, "backend", "cuda", "name", card->name,
                     "uuid", card->uuid, "memory_bytes", (json_int_t)card->card.memory_bytes);
}

static json_t *cpu_to_json(void) {
    const struct host host = host_describe("");
    return json_pack("{s:s, s:s, s:s, s:i, s:I}", "id", "cpu", "backend", "cpu", "name",
                     host.cpu_name, "cores", host.cores, "memory_bytes",
                     (json_int_t)host.memory_bytes);
}

json_t *devices_to_json(void) {
    struct cuda_device cards[MAX_CARDS];
    struct error why_none = {0};
    const int count = engine_list_cuda_devices(cards, MAX_CARDS, &why_none);
    json_t *devices = json_array();
    for (int i = 0; i <= count; i++) {
        if (json_array_append_new(devices, i < count ? card_to_json(&cards[i]) : cpu_to_json())) {
            json_decref(devices);
            return NULL;
        }
    }
    return json_pack("{s:s, s:i, s:o, s:o}", "type", "devices", "version", WORKER_PROTOCOL_VERSION,
                     "why_no_cuda", count ? json_null() : error_to_json(&why_none), "devices",
                     devices);
}

static bool open_card(struct device *device, struct error *error) {
    struct cuda_device cards[MAX_CARDS];
    struct error why_none = {0};
    const int count = engine_list_cuda_devices(cards, MAX_CARDS, &why_none);
    for (int i = 0; i < count; i++) {
        char id[ID_BYTES];
        card_id(&cards[i], id);
        if (strcmp(id, device->id) != 0)
            continue;
        device->options.cuda_ordinal = cards[i].ordinal;
        int64_t free_bytes;
        return engine_open_cuda_device(cards[i].ordinal, &free_bytes, error);
    }
    return error_set(error, "no_device", "there is no device '%s': %s", device->id,
                     count ? "--list-devices names them" : why_none.message);
}

bool device_open(struct device *device, const char *id, const struct engine_options *forced,
                 struct error *error) {
    // OpenMP's own default knows the affinity mask, but not a control group's quota.
    if (forced->cpu_threads || !getenv("OMP_NUM_THREADS"))
        omp_set_num_threads(forced->cpu_threads ? forced->cpu_threads : host_describe("").cores);
    *device = (struct device){.id = id, .is_cuda = strcmp(id, "cpu") != 0, .options = *forced};
    device->options.cpu_threads = omp_get_max_threads();
    if (device->is_cuda)
        return open_card(device, error);
    return forced->kind == ENGINE_CPU ||
           error_set(error, "no_engine", "the CPU has no engine '%s': leave --engine out",
                     engine_kind_name(forced->kind));
}

struct engine *device_create_engine(const struct device *device, const struct problem *problem,
                                    enum engine_kind *kind, struct error *error) {
    struct engine_options options = device->options;
    const bool choose = device->is_cuda && options.kind == ENGINE_CPU;
    // The sweep has no float64, even when it is forced.
    if (device->is_cuda && problem->precision == PRECISION_DOUBLE)
        options.kind = ENGINE_CUDA_TWO_PASS;
    else if (choose)
        options.kind = ENGINE_CUDA_SWEEP;
    struct engine *engine = engine_create(problem, &options, error);
    if (!engine && choose && options.kind == ENGINE_CUDA_SWEEP &&
        (strcmp(error->code, "device_memory") == 0 || strcmp(error->code, "unsupported") == 0)) {
        options.kind = ENGINE_CUDA_TWO_PASS;
        engine = engine_create(problem, &options, error);
    }
    *kind = options.kind;
    return engine;
}
