// Gives jobs to free slots, and keeps small jobs from starving a large one.
#include "common/clock.h"
#include "daemon/scheduler/parts.h"

static void reserve_if_overtaken(struct scheduler *scheduler, const struct device *device,
                                 const struct entry *entry, double now) {
    struct reservation *reservation = &gate_of(scheduler, device)->reservation;
    const double since =
        entry->deferral ? entry->deferral->short_since[index_of(scheduler, device)] : 0;
    if (reservation->job || device->slots == 1 || since == 0 ||
        now < since + scheduler->resources->settings->overtake_seconds)
        return;
    *reservation = (struct reservation){
        .job = entry->record.id, .empty_at = now + occupancy_of(scheduler, device).seconds_left};
}

// The job that the device is reserved for, if any, after ending a reservation that has served.
static struct entry *review_reservation(struct scheduler *scheduler, const struct device *device) {
    struct reservation *reservation = &gate_of(scheduler, device)->reservation;
    struct entry *entry = ledger_find(scheduler->ledger, reservation->job);
    if (entry && entry->record.state == JOB_QUEUED && entry->deferral) {
        if (!reservation->tried || entry->claimed)
            return entry;
        // It is another program that holds the memory, so others may go by again.
        entry->deferral->short_since[index_of(scheduler, device)] = clock_seconds();
    }
    *reservation = (struct reservation){0};
    return NULL;
}

// The first in order that this slot can run now.
static struct entry *next_job(struct scheduler *scheduler, const struct slot *slot) {
    const double now = clock_seconds();
    for (struct turn *turn = arrange_queue(scheduler); turn; turn = turn->behind) {
        struct entry *entry = entry_of(turn);
        reserve_if_overtaken(scheduler, slot->device, entry, now);
        if (can_take(scheduler, slot, entry, now))
            return entry;
    }
    return NULL;
}

static void fill(struct scheduler *scheduler, struct slot *slot) {
    struct gate *gate = gate_of(scheduler, slot->device);
    struct entry *reserver = review_reservation(scheduler, slot->device);
    const struct occupancy occupancy = occupancy_of(scheduler, slot->device);
    if (gate->drained) {
        slot_free_device(slot);
    } else if (reserver && occupancy.jobs == 0) {
        slot_free_device(slot); // Even an idle worker holds some of a card's memory.
        if (occupancy.workers == 0 && !reserver->claimed) {
            gate->reservation.tried = true;
            slot_start(slot, reserver);
        }
    } else {
        struct entry *entry = next_job(scheduler, slot);
        if (entry)
            slot_start(slot, entry);
    }
}

static void review_disk_reservation(struct scheduler *scheduler) {
    const int64_t id = disk_claims_reserver(scheduler->disk_claims);
    const struct entry *entry = ledger_find(scheduler->ledger, id);
    if (id && (!entry || entry->record.state != JOB_QUEUED))
        disk_claims_unreserve(scheduler->disk_claims, id);
}

void fill_free_slots(struct scheduler *scheduler) {
    review_disk_reservation(scheduler);
    for (int i = 0; i < scheduler->count; i++)
        if (slot_is_free(&scheduler->slots[i]))
            fill(scheduler, &scheduler->slots[i]);
}
