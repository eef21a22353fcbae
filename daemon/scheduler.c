#include "daemon/scheduler.h"

#include "common/clock.h"
#include "common/error_json.h"
#include "common/log.h"
#include "daemon/retention.h"
#include "daemon/slot.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// While no job comes or goes, the queue's order and forecast are kept for this long.
#define FORECAST_SECONDS 1.0

// The queue is searched for a reason to yield this often.
#define YIELD_CHECK_SECONDS 0.2

// A sweep's stint need only repay its start, which plans all points and passes the finished ones.
#define SWEEP_STINT_SECONDS 1.0
#define SWEEP_STINT_STARTS 4

// A device with several slots might never be empty, and so never have room for a large job. Once
// such a job has been overtaken for long enough, the device is reserved: it runs empty, and the job
// has one try alone.
struct reservation {
    int64_t job;     // 0 for none
    double empty_at; // jobs that should end before this may still start
    bool tried;
};

struct gate {
    bool drained;
    struct reservation reservation;
};

struct scheduler {
    struct ledger *ledger;
    const struct resources *resources;
    struct disk_claims *disk_claims;
    struct retention retention;
    struct gate gates[SETTING_LIST_ITEMS]; // one for each device
    double arranged_at, yield_check_due;
    bool stopping;
    double stop_due;
    int count;
    struct slot slots[];
};

static ptrdiff_t index_of(const struct scheduler *scheduler, const struct device *device) {
    return device - scheduler->resources->devices.items;
}

static struct gate *gate_of(struct scheduler *scheduler, const struct device *device) {
    return &scheduler->gates[index_of(scheduler, device)];
}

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

void scheduler_destroy(struct scheduler *scheduler) {
    for (int i = 0; scheduler && i < scheduler->count; i++)
        slot_close(&scheduler->slots[i]);
    free(scheduler);
}

// Devices

struct occupancy {
    int jobs, workers;
    double seconds_left; // of the longest job
};

static struct occupancy occupancy_of(const struct scheduler *scheduler,
                                     const struct device *device) {
    struct occupancy occupancy = {0};
    for (int i = 0; i < scheduler->count; i++) {
        const struct slot *slot = &scheduler->slots[i];
        if (slot->device != device)
            continue;
        occupancy.jobs += slot->attempt.entry != NULL;
        occupancy.workers += slot->worker.pid != 0;
        occupancy.seconds_left = fmax(occupancy.seconds_left, attempt_seconds_left(&slot->attempt));
    }
    return occupancy;
}

bool scheduler_is_drained(const struct scheduler *scheduler, const struct device *device) {
    return scheduler->gates[index_of(scheduler, device)].drained;
}

const struct error *scheduler_fault(const struct scheduler *scheduler,
                                    const struct device *device) {
    for (int i = 0; i < scheduler->count; i++)
        if (scheduler->slots[i].device == device && !slot_is_out_of_order(&scheduler->slots[i]))
            return NULL;
    return &scheduler->slots[index_of(scheduler, device)].fault; // the device's first slot
}

void scheduler_set_drained(struct scheduler *scheduler, const struct device *device, bool drained) {
    if (scheduler_is_drained(scheduler, device) == drained)
        return;
    log_info("device %s %s", device->id,
             drained ? "takes no jobs until it is resumed" : "takes jobs again");
    *gate_of(scheduler, device) = (struct gate){.drained = drained};
    ledger_turns(scheduler->ledger)->arranged = false;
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

json_t *scheduler_describe_device(const struct scheduler *scheduler, const struct device *device) {
    const struct occupancy occupancy = occupancy_of(scheduler, device);
    const char *state = "active";
    if (scheduler_is_drained(scheduler, device))
        state = occupancy.jobs || occupancy.workers ? "draining" : "drained";
    const struct error *fault = scheduler_fault(scheduler, device);
    return json_pack("{s:s, s:s, s:s, s:s*, s:I, s:i, s:s, s:o, s:o}", "id", device->id, "backend",
                     device->backend, "name", device->name, "uuid",
                     device->is_cuda ? device->uuid : NULL, "memory_bytes",
                     (json_int_t)device->memory_bytes, "slots", device->slots, "state", state,
                     "jobs", scheduler_jobs_on(scheduler, device), "fault",
                     fault ? error_to_json(fault) : json_null());
}

// The order

// Backends round differently, so a job can replay into its log only on the one that it began on.
static bool backend_suits(const struct device *device, const struct entry *entry) {
    return !entry->record.backend[0] || strcmp(entry->record.backend, device->backend) == 0;
}

static bool is_stalled(const struct scheduler *scheduler, const struct entry *entry) {
    const struct devices *devices = &scheduler->resources->devices;
    for (int i = 0; i < devices->count; i++)
        if (!scheduler->gates[i].drained && backend_suits(&devices->items[i], entry))
            return entry->deferral != NULL;
    return true;
}

// What a slot's job should yet take. One that is only being tried again counts for nothing.
static double running_seconds(const struct slot *slot) {
    const struct entry *entry = slot->attempt.entry;
    return entry && entry->record.state == JOB_RUNNING ? attempt_seconds_left(&slot->attempt) : 0;
}

static bool yields_between_points(const struct turns *turns, const struct slot *slot) {
    const struct entry *entry = slot->attempt.entry;
    return entry && isfinite(turns->stint) &&
           json_number_value(json_object_get(entry->record.parts[JOB_PLAN], "points")) > 1;
}

static bool is_worth_yielding(const struct turns *turns, const struct slot *slot) {
    if (slot->yield == YIELD_FAILING)
        return false;
    return yields_between_points(turns, slot) ? running_seconds(slot) > 0
                                              : turns_worth_yielding(turns, running_seconds(slot));
}

// Needs the shares' running_seconds.
static struct opening opening_of(const struct turns *turns, const struct slot *slot, double now) {
    const double left = running_seconds(slot);
    if (!is_worth_yielding(turns, slot))
        return (struct opening){.free_in = left};
    struct share *holder = slot->attempt.entry->share;
    const double since = slot->attempt.engine_at > 0 ? slot->attempt.engine_at : now;
    const double others = fmax(holder->running_seconds - turns_commitment(turns, left), 0);
    const bool sweeps = yields_between_points(turns, slot);
    const double repaid =
        fmax(SWEEP_STINT_SECONDS, SWEEP_STINT_STARTS * (since - slot->attempt.began_at));
    const double stint = sweeps ? fmin(repaid, turns->stint) : turns->stint;
    return (struct opening){left, holder, since + stint - now, holder->used_seconds + others,
                            sweeps};
}

// Gives the first turn.
static struct turn *arrange(struct scheduler *scheduler) {
    struct turns *turns = ledger_turns(scheduler->ledger);
    const double now = clock_seconds();
    if (turns->arranged && now < scheduler->arranged_at + FORECAST_SECONDS)
        return turns->front;
    for (struct share *share = turns->shares; share; share = share->next) {
        share->running_seconds = 0;
        for (struct turn *turn = share->first; turn; turn = turn->next) {
            turn->stalled = is_stalled(scheduler, entry_of(turn));
            turn->waited = now - entry_of(turn)->queued_at;
        }
    }
    const struct slot *const end = scheduler->slots + scheduler->count;
    for (const struct slot *slot = scheduler->slots; slot < end; slot++)
        if (slot->attempt.entry)
            slot->attempt.entry->share->running_seconds +=
                turns_commitment(turns, running_seconds(slot));
    struct opening openings[SETTING_LIST_ITEMS];
    int open = 0;
    for (const struct slot *slot = scheduler->slots; slot < end; slot++)
        if (!scheduler_is_drained(scheduler, slot->device) && !slot_is_out_of_order(slot))
            openings[open++] = opening_of(turns, slot, now);
    turns_arrange(turns, openings, open);
    scheduler->arranged_at = now;
    return turns->front;
}

static bool keeps_out(const struct reservation *reservation, const struct entry *entry,
                      double now) {
    return reservation->job && reservation->job != entry->record.id &&
           (reservation->tried || now + entry->turn.seconds > reservation->empty_at);
}

static void explain(struct scheduler *scheduler, const struct entry *entry, struct error *reason) {
    int suitable = 0;
    int open = 0;
    int vacant = 0;
    int64_t reserved_for = 0;
    const struct error *fault = NULL;
    for (int i = 0; i < scheduler->count; i++) {
        const struct slot *slot = &scheduler->slots[i];
        const struct gate *gate = gate_of(scheduler, slot->device);
        if (!backend_suits(slot->device, entry))
            continue;
        suitable++;
        if (gate->drained)
            continue;
        if (slot_is_out_of_order(slot)) {
            fault = &slot->fault;
            continue;
        }
        open++;
        if (slot->attempt.entry)
            continue;
        if (keeps_out(&gate->reservation, entry, clock_seconds()))
            reserved_for = gate->reservation.job;
        else
            vacant++;
    }
    if (scheduler->stopping)
        error_format(reason, "stopping", "",
                     "the daemon is stopping; the job runs after it starts");
    else if (suitable == 0)
        error_format(reason, "backend_unavailable", "",
                     "the job began on the %s backend and can go on only there; start the daemon "
                     "with that backend, or submit the job again",
                     entry->record.backend);
    else if (open == 0 && fault)
        *reason = *fault;
    else if (open == 0)
        error_format(reason, "devices_drained", "",
                     "every device for this job is drained; it waits until an admin resumes one");
    else if (entry->deferral)
        *reason = entry->deferral->reason;
    else if (entry->turn.position <= vacant)
        error_format(reason, "starting", "", "a device is free, and the job is about to start");
    else if (reserved_for)
        error_format(reason, "device_reserved", "",
                     "a device is being emptied for job %" PRId64 ", which has long waited for its "
                     "memory",
                     reserved_for);
    else
        error_format(reason, "devices_busy", "", "every device is busy with another job");
}

void scheduler_place(struct scheduler *scheduler, const struct entry *entry,
                     struct queue_place *place) {
    (void)arrange(scheduler);
    place->position = entry->turn.position;
    place->wait_seconds = scheduler->stopping ? INFINITY : entry->turn.wait_seconds;
    explain(scheduler, entry, &place->reason);
}

// Giving out jobs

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

static bool can_take(struct scheduler *scheduler, const struct slot *slot,
                     const struct entry *entry, double now) {
    const struct deferral *deferral = entry->deferral;
    const uint64_t device_bit = UINT64_C(1) << (unsigned)index_of(scheduler, slot->device);
    if (deferral && ((deferral->too_small & device_bit) ||
                     ((deferral->slots & slot->bit) && now < deferral->until)))
        return false;
    return !entry->claimed && backend_suits(slot->device, entry) &&
           !keeps_out(&gate_of(scheduler, slot->device)->reservation, entry, now);
}

// The first in order that this slot can run now.
static struct entry *next_job(struct scheduler *scheduler, const struct slot *slot) {
    const double now = clock_seconds();
    for (struct turn *turn = arrange(scheduler); turn; turn = turn->behind) {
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

// Yielding

// Whether a slot's yielding would give the job nothing that it does not have.
static bool needs_no_yield(const struct scheduler *scheduler, const struct entry *entry,
                           double now) {
    for (int i = 0; i < scheduler->count; i++)
        if (scheduler->slots[i].yields_to == entry->record.id)
            return true;
    // The disk is the same for all slots, and a free one would have tried the job again by now.
    const struct deferral *deferral = entry->deferral;
    return deferral && strcmp(deferral->reason.code, "disk_full") == 0 &&
           now < deferral->until + FORECAST_SECONDS;
}

// The job of another owner that would get the slot if it yielded, if that has waited long enough.
static const struct entry *rival_for(struct scheduler *scheduler, const struct slot *slot,
                                     const struct opening *opening, double now) {
    const struct turns *turns = ledger_turns(scheduler->ledger);
    for (struct turn *turn = turns->front; turn && turn->load < opening->load;
         turn = turn->behind) {
        const struct entry *entry = entry_of(turn);
        if (entry->share != opening->holder && can_take(scheduler, slot, entry, now) &&
            !needs_no_yield(scheduler, entry, now))
            return opening->sweeps || now - entry->queued_at >= turns->stint ? entry : NULL;
    }
    return NULL;
}

// Of the slots that have a rival, that of the owner with the most load goes first.
static void call_for_yields(struct scheduler *scheduler, double now) {
    const struct turns *turns = ledger_turns(scheduler->ledger);
    struct slot *chosen = NULL;
    const struct entry *winner = NULL;
    double most_load = 0;
    for (struct slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->count; slot++) {
        if (!slot_can_yield(slot) || !is_worth_yielding(turns, slot))
            continue;
        if (scheduler_is_drained(scheduler, slot->device)) {
            log_info("job %" PRId64 " is to leave %s, which is drained", slot->attempt.record.id,
                     slot->device->id);
            slot_yield(slot, 0, 0);
            continue;
        }
        (void)arrange(scheduler);
        const struct opening opening = opening_of(turns, slot, now);
        const struct entry *rival = opening.stint_ends_in <= 0 && opening.load > most_load
                                        ? rival_for(scheduler, slot, &opening, now)
                                        : NULL;
        if (rival) {
            chosen = slot;
            winner = rival;
            most_load = opening.load;
        }
    }
    if (!chosen)
        return;
    log_info("job %" PRId64 " is to yield to job %" PRId64, chosen->attempt.record.id,
             winner->record.id);
    // Only a sweep comes here early. A point that is long yields when any job would.
    const double due = fmax(chosen->attempt.engine_at, winner->queued_at) + turns->stint;
    slot_yield(chosen, winner->record.id, fmax(due - now, 0));
}

// Running and stopping

static void give_out_slots(struct scheduler *scheduler, double now) {
    review_disk_reservation(scheduler);
    for (int i = 0; i < scheduler->count; i++)
        if (slot_is_free(&scheduler->slots[i]))
            fill(scheduler, &scheduler->slots[i]);
    if (now < scheduler->yield_check_due)
        return;
    scheduler->yield_check_due = now + YIELD_CHECK_SECONDS;
    call_for_yields(scheduler, now);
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
