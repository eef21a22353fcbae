#include "daemon/scheduler.h"

#include "common/clock.h"
#include "daemon/slot.h"

#include <stdlib.h>
#include <string.h>

struct scheduler {
    struct ledger *ledger;
    bool stopping;
    int count;
    struct slot slots[];
};

struct scheduler *scheduler_create(struct service *service, struct error *error) {
    const struct devices *devices = &service->resources.devices;
    size_t count = 0;
    for (int i = 0; i < devices->count; i++)
        count += (size_t)devices->items[i].slots;
    struct scheduler *scheduler = calloc(1, sizeof *scheduler + count * sizeof(struct slot));
    if (!scheduler) {
        (void)error_no_memory(error);
        return NULL;
    }
    scheduler->ledger = service->ledger;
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
    return scheduler;
}

void scheduler_destroy(struct scheduler *scheduler) {
    for (int i = 0; scheduler && i < scheduler->count; i++)
        slot_close(&scheduler->slots[i]);
    free(scheduler);
}

// Backends round differently, so a job can replay into its log only on the one that it began on.
static bool backend_suits(const struct slot *slot, const struct entry *entry) {
    return !entry->record.backend[0] || strcmp(entry->record.backend, slot->device->backend) == 0;
}

// The policy: first come, first served, except that a job which cannot run here now lets others by.
static struct entry *next_job(const struct scheduler *scheduler, const struct slot *slot) {
    const double now = clock_seconds();
    struct entry *entry;
    for (int64_t i = 0; (entry = ledger_queued(scheduler->ledger, i)); i++) {
        const struct deferral *deferral = entry->deferral;
        const bool deferred = deferral && (deferral->slots & slot->bit) && now < deferral->until;
        if (!entry->claimed && !deferred && backend_suits(slot, entry))
            return entry;
    }
    return NULL;
}

int64_t scheduler_place(const struct scheduler *scheduler, const struct entry *entry,
                        struct error *reason) {
    const int64_t ahead = ledger_queue_index(scheduler->ledger, entry->record.id);
    int suitable = 0;
    int vacant = 0;
    for (const struct slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->count;
         slot++) {
        suitable += backend_suits(slot, entry);
        vacant += backend_suits(slot, entry) && !slot->attempt.entry;
    }
    if (scheduler->stopping)
        error_format(reason, "stopping", "",
                     "the daemon is stopping; the job runs after it starts");
    else if (suitable == 0)
        error_format(reason, "backend_unavailable", "",
                     "the job began on the %s backend and can go on only there; start the daemon "
                     "with that backend, or submit the job again",
                     entry->record.backend);
    else if (entry->deferral)
        *reason = entry->deferral->reason;
    else if (ahead < vacant)
        error_format(reason, "starting", "", "a device is free, and the job is about to start");
    else
        error_format(reason, "devices_busy", "", "every device is busy with another job");
    return ahead + 1;
}

void scheduler_run(struct scheduler *scheduler) {
    for (struct slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->count; slot++) {
        slot_supervise(slot);
        struct entry *entry = slot_is_free(slot) ? next_job(scheduler, slot) : NULL;
        if (entry)
            slot_start(slot, entry);
    }
}

void scheduler_reap(struct scheduler *scheduler) {
    for (int i = 0; i < scheduler->count; i++)
        slot_reap(&scheduler->slots[i]);
}

void scheduler_stop(struct scheduler *scheduler) {
    scheduler->stopping = true;
    for (int i = 0; i < scheduler->count; i++)
        slot_stop(&scheduler->slots[i]);
}

bool scheduler_has_stopped(const struct scheduler *scheduler) {
    for (int i = 0; i < scheduler->count; i++)
        if (scheduler->slots[i].worker.pid || scheduler->slots[i].attempt.entry)
            return false;
    return scheduler->stopping;
}

json_t *scheduler_jobs_on(const struct scheduler *scheduler, const struct device *device) {
    json_t *ids = json_array();
    for (int i = 0; i < scheduler->count; i++) {
        const struct entry *entry = scheduler->slots[i].attempt.entry;
        if (scheduler->slots[i].device == device && entry && entry->record.state == JOB_RUNNING &&
            json_array_append_new(ids, json_integer(entry->record.id)) != 0) {
            json_decref(ids);
            return NULL;
        }
    }
    return ids;
}
