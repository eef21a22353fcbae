#include "daemon/devices.h"

#include "common/checked.h"
#include "common/clock.h"
#include "common/log.h"
#include "daemon/launch.h"
#include "solver/protocol.h"
#include "tuning/card.h"
#include "tuning/decision.h"

#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// One that is over already has its answer waiting.
static json_t *await_answer(struct worker *worker, double deadline, struct error *error) {
    struct pollfd output = {.fd = worker->output, .events = POLLIN};
    json_t *message = NULL;
    bool ok = true;
    while (ok && !message) {
        if (poll(&output, 1, (int)(1e3 * fmax(deadline - clock_seconds(), 0))) != 1 ||
            worker_read(worker) == WORKER_CLOSED)
            ok = error_set(error, "worker_unavailable",
                           WORKER_PROGRAM " --list-devices gave no answer; run it to see why");
        else
            ok = worker_next_message(worker, &message, error);
    }
    worker_close(worker);
    return message;
}

// Adds a host's devices to the listed ones, with the host in their ids.
static bool add_listed(json_t *listed, const json_t *answer, const char *host) {
    const json_t *devices = json_object_get(answer, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        json_t *device = json_array_get(devices, i);
        if (json_object_set_new(device, "host", json_string(host)) != 0 ||
            json_object_set_new(device, "id",
                                json_sprintf("%s:%s", host, message_text(device, "id"))) != 0 ||
            json_array_append(listed, device) != 0)
            return false;
    }
    return true;
}

// This host's answer, with the other hosts' devices under "remote". All are asked at once.
static json_t *ask_workers(const struct settings *settings, struct error *error) {
    struct worker own = {0}, others[SETTING_LIST_ITEMS] = {0};
    struct error errors[SETTING_LIST_ITEMS];
    if (!launch_lister(&own, settings, "", error))
        return NULL;
    for (int i = 0; settings->hosts[i]; i++)
        (void)launch_lister(&others[i], settings, settings->hosts[i], &errors[i]);
    const double deadline = clock_seconds() + LAUNCH_SECONDS;
    json_t *answer = await_answer(&own, deadline, error), *remote = json_array();
    bool ok = true;
    for (int i = 0; settings->hosts[i]; i++) {
        json_t *theirs = others[i].pid ? await_answer(&others[i], deadline, &errors[i]) : NULL;
        if (!theirs)
            log_error("host %s is left out until the daemon restarts: %s", settings->hosts[i],
                      errors[i].message);
        ok = add_listed(remote, theirs, settings->hosts[i]) && ok;
        json_decref(theirs);
    }
    if (json_object_set_new(answer, "remote", remote) == 0 && ok)
        return answer;
    if (answer)
        (void)error_no_memory(error);
    json_decref(answer);
    return NULL;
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
    (void)snprintf(device.host, sizeof device.host, "%s", message_text(json, "host"));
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

static bool has_name(const struct device *device, const char *name) {
    return strcasecmp(name, device->id) == 0 || strcasecmp(name, device->uuid) == 0;
}

static bool is_of_listed_host(const char *name, const struct settings *settings) {
    for (char *const *host = settings->hosts; *host; host++)
        if (strncasecmp(name, *host, strlen(*host)) == 0 && name[strlen(*host)] == ':')
            return true;
    return false;
}

static int slot_count(const struct devices *devices) {
    int count = 0;
    for (int i = 0; i < devices->count; i++)
        count += devices->items[i].slots;
    return count;
}

// Those that the settings name, or else all of this host's backend.
static void take_remote(struct devices *devices, const json_t *listed,
                        const struct settings *settings) {
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const struct device device = read_device(json_array_get(listed, i));
        int slots = !settings->devices[0] && strcmp(device.backend, devices->items[0].backend) == 0;
        for (char *const *name = settings->devices; *name; name++)
            slots += strcasecmp(*name, device.id) == 0;
        for (; slots > 0 && slot_count(devices) < SETTING_LIST_ITEMS; slots--)
            add_slot(devices, &device);
    }
    for (char *const *name = settings->devices; *name; name++) {
        bool found = !is_of_listed_host(*name, settings);
        for (int i = 0; i < devices->count; i++)
            found |= has_name(&devices->items[i], *name);
        if (!found)
            log_error("device %s is left out, as its host has not listed it", *name);
    }
}

static bool take_named(struct devices *devices, const json_t *listed, const char *name,
                       const char *backend, const char *why_no_cuda, struct error *error) {
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const struct device device = read_device(json_array_get(listed, i));
        if (!has_name(&device, name))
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
            if (!is_of_listed_host(*name, settings) &&
                !take_named(devices, listed, *name, settings->backend, why_no_cuda, error))
                return false;
        if (devices->count == 0)
            return error_set(error, "bad_setting", "device must name one of this host's too");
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
    take_remote(devices, json_object_get(answer, "remote"), settings);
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
    devices->can_split = launch_can_split();
    if (settings->hosts[0] && !devices->can_split)
        return error_set(error, "bad_setting",
                         "host needs " MPI_WORKER_PROGRAM ", which only a build with MPI has");
    json_t *answer = ask_workers(settings, error);
    bool ok = answer && choose(devices, answer, settings, error);
    json_decref(answer);
    for (int i = 0; ok && i < devices->count; i++)
        ok = !devices->items[i].is_cuda || check_card(&devices->items[i], settings, error);
    return ok;
}

int64_t device_share_bytes(const struct device *device, int sharers) {
    return device->is_cuda ? card_share_bytes(&device->card, sharers)
                           : device->memory_bytes / sharers;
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
