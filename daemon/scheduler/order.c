// The order of the queue, when each job should start, and why it waits.
#include "common/clock.h"
#include "daemon/scheduler/parts.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// A sweep's stint need only repay its start, which plans all points and passes the finished ones.
#define SWEEP_STINT_SECONDS 1.0
#define SWEEP_STINT_STARTS 4

// Backends order their sums differently, so a job replays into its log only where it began.
static bool backend_suits(const struct device *device, const struct entry *entry) {
    const uint64_t too_small = entry->deferral ? entry->deferral->too_small : 0;
    if (!entry->record.backend[0] && device->relieved_by && !(device->relieved_by & too_small))
        return false;
    return device_is_local(device) &&
           (!entry->record.backend[0] || strcmp(entry->record.backend, device->backend) == 0);
}

static bool is_stalled(const struct scheduler *scheduler, const struct entry *entry) {
    const struct devices *devices = &scheduler->resources->devices;
    if (entry->turn.width > 1 && !has_devices_enough(scheduler, entry))
        return true;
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

bool is_worth_yielding(const struct turns *turns, const struct slot *slot) {
    if (slot->yield == YIELD_FAILING)
        return false;
    return yields_between_points(turns, slot) ? running_seconds(slot) > 0
                                              : turns_worth_yielding(turns, running_seconds(slot));
}

struct opening opening_of(const struct turns *turns, const struct slot *slot, double now) {
    const double left = running_seconds(slot);
    if (!slot->attempt.entry || !is_worth_yielding(turns, slot))
        return (struct opening){.free_in = left};
    struct share *holder = slot->attempt.entry->share;
    const double since = slot->attempt.engine_at > 0 ? slot->attempt.engine_at : now;
    const double others =
        fmax(holder->running_seconds - turns_commitment(turns, left) * slot->member_count, 0);
    const bool sweeps = yields_between_points(turns, slot);
    const double repaid =
        fmax(SWEEP_STINT_SECONDS, SWEEP_STINT_STARTS * (since - slot->attempt.began_at));
    const double stint = sweeps ? fmin(repaid, turns->stint) : turns->stint;
    return (struct opening){left,   holder, since + stint - now, holder->used_seconds + others,
                            sweeps, false};
}

struct turn *arrange_queue(struct scheduler *scheduler) {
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
                turns_commitment(turns, running_seconds(slot)) * slot->member_count;
    struct opening openings[SETTING_LIST_ITEMS];
    int open = 0;
    for (const struct slot *slot = scheduler->slots; slot < end; slot++) {
        if (scheduler_is_drained(scheduler, slot->device) || slot_is_out_of_order(slot) ||
            slot->device->relieved_by)
            continue;
        openings[open] = opening_of(turns, slot_holder(slot), now);
        openings[open++].only_joins = !device_is_local(slot->device);
    }
    turns_arrange(turns, openings, open);
    scheduler->arranged_at = now;
    return turns->front;
}

bool keeps_out(const struct reservation *reservation, const struct entry *entry, double now) {
    return reservation->job && reservation->job != entry->record.id &&
           (reservation->tried || now + entry->turn.seconds > reservation->empty_at);
}

bool can_take(struct scheduler *scheduler, const struct slot *slot, const struct entry *entry,
              double now) {
    const struct deferral *deferral = entry->deferral;
    const uint64_t device_bit = UINT64_C(1) << (unsigned)index_of(scheduler, slot->device);
    if (deferral && ((deferral->too_small & device_bit) ||
                     ((deferral->slots & slot->bit) && now < deferral->until)))
        return false;
    return entry->turn.width == 1 && !entry->claimed && backend_suits(slot->device, entry) &&
           !keeps_out(&gate_of(scheduler, slot->device)->reservation, entry, now);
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
        if (slot_holder(slot)->attempt.entry)
            continue;
        if (keeps_out(&gate->reservation, entry, clock_seconds()))
            reserved_for = gate->reservation.job;
        else
            vacant++;
    }
    const struct entry *gatherer = vacant > 0 ? first_gatherer(scheduler, clock_seconds()) : NULL;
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
    else if (entry->turn.width > 1 && !scheduler->resources->devices.can_split)
        error_format(reason, "too_few_devices", "",
                     "the job's grid is split, and this fdtdd was built without MPI; it waits "
                     "until an admin installs a build with MPI");
    else if (entry->turn.width > 1 && !has_devices_enough(scheduler, entry))
        error_format(reason, "too_few_devices", "",
                     "the job's grid is split across %d devices, and fewer that can hold a part "
                     "take jobs now; it waits until an admin brings them back",
                     entry->turn.width);
    else if (entry->deferral)
        *reason = entry->deferral->reason;
    else if (gatherer == entry)
        error_format(reason, "gathering_devices", "",
                     "the job needs %d devices at once; those that are free are held for it",
                     entry->turn.width);
    else if (gatherer && gatherer->turn.position < entry->turn.position)
        error_format(reason, "device_reserved", "",
                     "the free devices are held for job %" PRId64 ", which needs %d at once",
                     gatherer->record.id, gatherer->turn.width);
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
    (void)arrange_queue(scheduler);
    place->position = entry->turn.position;
    place->wait_seconds = scheduler->stopping ? INFINITY : entry->turn.wait_seconds;
    explain(scheduler, entry, &place->reason);
}
