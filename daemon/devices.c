#include "daemon/devices.h"

#include "common/checked.h"
#include "daemon/worker.h"
#include "solver/protocol.h"
#include "tuning/card.h"
#include "tuning/decision.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// A driver that has to wake several cards can take most of a minute.
enum { LIST_TIMEOUT_MS = 80000 };

static json_t *ask_worker(struct error *error) {
    struct worker worker = {0};
    if (!worker_spawn(&worker, (const char *[]){WORKER_PROGRAM, "--list-devices", NULL}, error))
        return NULL;
    struct pollfd output = {.fd = worker.output, .events = POLLIN};
    json_t *message = NULL;
    bool ok = true;
    while (ok && !message) {
        if (poll(&output, 1, LIST_TIMEOUT_MS) != 1 || worker_read(&worker) == WORKER_CLOSED)
            ok = error_set(error, "worker_unavailable",
                           WORKER_PROGRAM " --list-devices gave no answer; run it to see why");
        else
            ok = worker_next_message(&worker, &message, error);
    }
    worker_close(&worker);
    return message;
}

// Estimates divide by it.
static int read_count(const json_t *json, const char *key) {
    return (int)size_min(size_max(json_integer_value(json_object_get(json, key)), 1), INT_MAX);
}

static struct device read_device(const json_t *json) {
    struct device device = {
        .is_cuda = strcmp(message_text(json, "backend"), "cuda") == 0,
        .cores = read_count(json, "cores"),
        .threads = read_count(json, "threads"),
        .memory_bytes = json_integer_value(json_object_get(json, "memory_bytes")),
    };
    (void)snprintf(device.id, sizeof device.id, "%s", message_text(json, "id"));
    (void)snprintf(device.backend, sizeof device.backend, "%s", message_text(json, "backend"));
    (void)snprintf(device.name, sizeof device.name, "%s", message_text(json, "name"));
    (void)snprintf(device.uuid, sizeof device.uuid, "%s", message_text(json, "uuid"));
    if (!card_from_json(json_object_get(json, "card"), &device.card))
        device.card = (struct card){0};
    return device;
}

static void add_slot(struct devices *devices, const struct device *device) {
    int i = 0;
    while (i < devices->count && strcmp(devices->items[i].id, device->id) != 0)
        i++;
    if (i == devices->count)
        devices->items[devices->count++] = *device;
    devices->items[i].slots++;
}

static bool take_named(struct devices *devices, const json_t *listed, const char *name,
                       const char *backend, const char *why_no_cuda, struct error *error) {
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const struct device device = read_device(json_array_get(listed, i));
        if (strcasecmp(name, device.id) != 0 && strcasecmp(name, device.uuid) != 0)
            continue;
        if (strcmp(backend, "auto") != 0 && strcmp(backend, device.backend) != 0)
            return error_set(error, "bad_setting",
                             "device %s is not of backend %s; drop one of them", name, backend);
        add_slot(devices, &device);
        return true;
    }
    return error_set(error, "no_device",
                     "there is no device \"%s\"; " WORKER_PROGRAM " --list-devices names them%s%s",
                     name, why_no_cuda[0] ? ". CUDA is not usable: " : "", why_no_cuda);
}

static bool choose(struct devices *devices, const json_t *answer, const struct settings *settings,
                   struct error *error) {
    const json_t *listed = json_object_get(answer, "devices");
    const char *why_no_cuda = message_text(json_object_get(answer, "why_no_cuda"), "message");
    if (json_array_size(listed) == 0)
        return error_set(error, "no_device", WORKER_PROGRAM " lists no devices");
    const size_t cards = json_array_size(listed) - 1;
    devices->host = read_device(json_array_get(listed, cards));

    const bool automatic = strcmp(settings->backend, "auto") == 0;
    const char *reason = automatic ? "a CUDA device works" : "the backend setting asks for it";
    const char *detail = "";
    if (settings->devices[0]) {
        reason = "the device setting asks for it";
        for (char *const *name = settings->devices; *name; name++)
            if (!take_named(devices, listed, *name, settings->backend, why_no_cuda, error))
                return false;
    } else if (strcmp(settings->backend, "cpu") == 0) {
        add_slot(devices, &devices->host);
    } else if (cards > 0) {
        for (size_t i = 0; i < cards && i < COUNT_OF(devices->items); i++) {
            const struct device card = read_device(json_array_get(listed, i));
            add_slot(devices, &card);
        }
    } else if (automatic) {
        reason = "CUDA is not usable: ";
        detail = why_no_cuda;
        add_slot(devices, &devices->host);
    } else {
        return error_set(error, "no_device",
                         "CUDA is not usable: %s. To run on the CPU, use --backend cpu",
                         why_no_cuda);
    }
    (void)snprintf(devices->reason, sizeof devices->reason, "%s%s", reason, detail);
    return true;
}

// Settings that suit no job at all are better refused now than with each job. A grid without CPML
// needs the least shared memory.
static bool check_card(const struct device *device, const struct settings *settings,
                       struct error *error) {
    if (device->card.multiprocessors == 0)
        return error_set(error, "worker_protocol",
                         WORKER_PROGRAM " does not describe %s; install the one that came with "
                                        "this fdtdd",
                         device->id);
    const struct tuner_request request = {
        .shape.cells = {1, 1, 1}, .card = &device->card, .forced = settings->forced};
    struct decision decision;
    if (decision_make(&decision, &request, error))
        return true;
    error_format(error, "bad_setting", "", "on %s, %s", device->id, error->message);
    return false;
}

bool devices_choose(struct devices *devices, const struct settings *settings, struct error *error) {
    json_t *answer = ask_worker(error);
    bool ok = answer && choose(devices, answer, settings, error);
    json_decref(answer);
    for (int i = 0; ok && i < devices->count; i++)
        ok = !devices->items[i].is_cuda || check_card(&devices->items[i], settings, error);
    return ok;
}

const char *device_identity(const struct device *device) {
    return device->uuid[0] ? device->uuid : device->id;
}

int devices_threads(const struct device *device, const struct settings *settings) {
    if (settings->threads > 0 || device->is_cuda || device->slots == 1)
        return settings->threads;
    return (int)size_max(device->cores / device->slots, 1);
}

struct engine_options devices_forced(const struct device *device, const struct settings *settings) {
    struct engine_options forced = settings->forced;
    if (!device->is_cuda)
        forced.kind = ENGINE_CPU;
    return forced;
}
