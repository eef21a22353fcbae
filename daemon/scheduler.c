#include "daemon/scheduler.h"

#include "common/clock.h"
#include "daemon/scheduler/parts.h"

#include <stdlib.h>

// The queue is searched for a reason to yield this often.
#define YIELD_CHECK_SECONDS 0.2

struct scheduler *scheduler_create(struct service *service, struct error *error) {
    const struct devices *devices = &service->resources.devices;
    size_t count = 0;
    for (int i = 0; i < devices->count; i++)
        count += (size_t)devices->items[i].slots;
    struct scheduler *scheduler = calloc(1, sizeof *scheduler);
    if (!scheduler) {
        (void)error_no_memory(error);
        return NULL;
    }
    scheduler->ledger = service->ledger;
    scheduler->resources = &service->resources;
    scheduler->disk_claims = &service->disk_claims;
    scheduler->retention.service = service;
    // Round by round, so that every device has one job before any has two.
    for (int round = 0; (size_t)scheduler->count < count; round++) {
        for (int i = 0; i < devices->count; i++) {
            if (round >= devices->items[i].slots)
                continue;
            slot_init(&scheduler->slots[scheduler->count], service, &devices->items[i],
                      scheduler->count);
            scheduler->count++;
        }
    }
    for (int i = 0; i < devices->count; i++) {
        bool drained;
        if (!store_is_drained(service->store, device_identity(&devices->items[i]), &drained,
                              error)) {
            free(scheduler);
            return NULL;
        }
        scheduler_set_drained(scheduler, &devices->items[i], drained);
    }
    return scheduler;
}

void scheduler_add_device(struct scheduler *scheduler, struct service *service,
                          const struct device *device, bool drained) {
    slot_init(&scheduler->slots[scheduler->count], service, device, scheduler->count);
    scheduler->count++;
    scheduler_set_drained(scheduler, device, drained);
    ledger_turns(scheduler->ledger)->arranged = false;
}

void scheduler_destroy(struct scheduler *scheduler) {
    for (int i = 0; scheduler && i < scheduler->count; i++)
        slot_close(&scheduler->slots[i]);
    free(scheduler);
}

static void give_out_slots(struct scheduler *scheduler, double now) {
    fill_free_slots(scheduler);
    if (now < scheduler->yield_check_due)
        return;
    scheduler->yield_check_due = now + YIELD_CHECK_SECONDS;
    call_for_yields(scheduler, now);
    call_for_gathered_slots(scheduler, now);
}

void scheduler_run(struct scheduler *scheduler) {
    for (int i = 0; i < scheduler->count; i++)
        slot_supervise(&scheduler->slots[i]);
    const double now = clock_seconds();
    if (scheduler->stopping) {
        if (now >= scheduler->stop_due)
            scheduler_stop_now(scheduler);
        return;
    }
    if (!ledger_has_returning(scheduler->ledger))
        give_out_slots(scheduler, now);
    retention_tick(&scheduler->retention);
}

void scheduler_reap(struct scheduler *scheduler) {
    for (int i = 0; i < scheduler->count; i++)
        slot_reap(&scheduler->slots[i]);
}

void scheduler_stop(struct scheduler *scheduler) {
    scheduler->stopping = true;
    scheduler->stop_due = clock_seconds() + scheduler->resources->settings->stop_seconds;
    for (int i = 0; i < scheduler->count; i++)
        slot_stop(&scheduler->slots[i]);
}

void scheduler_stop_now(struct scheduler *scheduler) {
    scheduler->stopping = true;
    for (int i = 0; i < scheduler->count; i++)
        slot_stop_now(&scheduler->slots[i]);
}

bool scheduler_has_stopped(const struct scheduler *scheduler) {
    for (int i = 0; i < scheduler->count; i++)
        if (scheduler->slots[i].worker.pid || scheduler->slots[i].attempt.entry)
            return false;
    return scheduler->stopping;
}
