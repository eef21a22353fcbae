#include "storage/records/description.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *units;
} components[RECORD_COMPONENTS] = {{"Ex", "V/m"}, {"Ey", "V/m"}, {"Ez", "V/m"},
                                   {"Hx", "A/m"}, {"Hy", "A/m"}, {"Hz", "A/m"}};

const char *record_component_name(int component) {
    return components[component].name;
}

const char *record_component_units(int component) {
    return components[component].units;
}

const char *record_axis_name(int axis) {
    static const char *const names[3] = {"x", "y", "z"};
    return names[axis];
}

// Takes over both. NULL if either is, or if memory is short.
static json_t *appended(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *components_to_json(const uint8_t *numbers, int count) {
    json_t *names = json_array();
    for (int c = 0; c < count; c++)
        names = appended(names, json_string(components[numbers[c]].name));
    return names;
}

json_t *record_monitor_to_json(const struct record_monitor *monitor) {
    const double *at = monitor->position;
    json_t *json = json_pack("{ss ss s[fff] so}", "name", monitor->name, "type", "probe",
                             "position", at[0], at[1], at[2], "components",
                             components_to_json(monitor->components, monitor->component_count));
    if (!monitor->has_run || json_object_set_new(json, "run", json_integer(monitor->run)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

static json_t *coordinates_to_json(const struct record_snapshot *snapshot, int axis) {
    json_t *metres = json_array();
    for (int64_t i = 0; i < snapshot->count[axis]; i++)
        metres = appended(metres, json_real(snapshot->coordinates[axis][i]));
    return metres;
}

json_t *record_snapshot_to_json(const struct record_snapshot *snapshot) {
    const int64_t *count = snapshot->count;
    return json_pack(
        "{ss ss so sI sI ss s[III] so so so}", "name", snapshot->name, "type", "snapshot",
        "components", components_to_json(snapshot->components, snapshot->component_count), "run",
        (json_int_t)snapshot->run, "every", (json_int_t)snapshot->every, "precision",
        snapshot->value_bytes == sizeof(float) ? "single" : "double", "shape", (json_int_t)count[2],
        (json_int_t)count[1], (json_int_t)count[0], "z", coordinates_to_json(snapshot, 2), "y",
        coordinates_to_json(snapshot, 1), "x", coordinates_to_json(snapshot, 0));
}

json_t *record_description_to_json(const struct record_description *description) {
    json_t *monitors = json_array();
    for (int64_t m = 0; m < description->monitor_count; m++)
        monitors = appended(monitors, record_monitor_to_json(&description->monitors[m]));
    for (int64_t s = 0; s < description->snapshot_count; s++)
        monitors = appended(monitors, record_snapshot_to_json(&description->snapshots[s]));
    char digits[17];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, description->fingerprint);
    return json_pack("{sf so ss*}", "dt", description->dt, "monitors", monitors, "fingerprint",
                     description->fingerprint ? digits : NULL);
}

static int find_component(const char *name) {
    for (int c = 0; name && c < RECORD_COMPONENTS; c++)
        if (strcmp(name, components[c].name) == 0)
            return c;
    return -1;
}

static bool components_from_json(const json_t *names, uint8_t *numbers, int *count) {
    if (json_array_size(names) == 0 || json_array_size(names) > RECORD_COMPONENTS)
        return false;
    *count = (int)json_array_size(names);
    for (int c = 0; c < *count; c++) {
        int component = find_component(json_string_value(json_array_get(names, (size_t)c)));
        if (component < 0)
            return false;
        numbers[c] = (uint8_t)component;
    }
    return true;
}

static bool monitor_from_json(json_t *json, struct record_monitor *monitor) {
    double *at = monitor->position;
    json_t *names;
    json_int_t run = 0;
    if (json_unpack(json, "{ss s[FFF] so s?I}", "name", &monitor->name, "position", &at[0], &at[1],
                    &at[2], "components", &names, "run", &run) != 0)
        return false;
    monitor->has_run = json_object_get(json, "run") != NULL;
    monitor->run = run;
    return components_from_json(names, monitor->components, &monitor->component_count);
}

// Its coordinates go to *metres, which moves on past them.
static bool snapshot_from_json(json_t *json, struct record_snapshot *snapshot, double **metres) {
    json_t *names;
    json_int_t run, every;
    const char *precision;
    if (json_unpack(json, "{ss so sI sI ss}", "name", &snapshot->name, "components", &names, "run",
                    &run, "every", &every, "precision", &precision) != 0)
        return false;
    snapshot->run = run;
    snapshot->every = every;
    snapshot->value_bytes = strcmp(precision, "single") == 0 ? sizeof(float) : sizeof(double);
    for (int a = 0; a < 3; a++) {
        const json_t *list = json_object_get(json, record_axis_name(a));
        snapshot->count[a] = (int64_t)json_array_size(list);
        snapshot->coordinates[a] = *metres;
        for (size_t i = 0; i < json_array_size(list); i++)
            *(*metres)++ = json_number_value(json_array_get(list, i));
    }
    return every > 0 && snapshot_points(snapshot) > 0 &&
           components_from_json(names, snapshot->components, &snapshot->component_count);
}

static bool is_snapshot(const json_t *monitor) {
    const char *type = json_string_value(json_object_get(monitor, "type"));
    return type && strcmp(type, "snapshot") == 0;
}

static size_t count_coordinates(const json_t *monitors) {
    size_t count = 0;
    for (size_t m = 0; m < json_array_size(monitors); m++)
        for (int a = 0; a < 3; a++)
            count +=
                json_array_size(json_object_get(json_array_get(monitors, m), record_axis_name(a)));
    return count;
}

// Fills in a description that has room for all, and borrows the names.
static bool borrow_json(const json_t *json, struct record_description *borrowed, double *metres,
                        struct error *error) {
    const json_t *dt = json_object_get(json, "dt");
    const json_t *monitors = json_object_get(json, "monitors");
    const char *digits = json_string_value(json_object_get(json, "fingerprint"));
    borrowed->dt = json_number_value(dt);
    borrowed->fingerprint = digits ? strtoull(digits, NULL, 16) : 0;
    bool valid = json_is_number(dt) && json_is_array(monitors);
    for (size_t m = 0; valid && m < json_array_size(monitors); m++) {
        json_t *monitor = json_array_get(monitors, m);
        valid = is_snapshot(monitor)
                    ? snapshot_from_json(monitor, &borrowed->snapshots[borrowed->snapshot_count++],
                                         &metres)
                    : monitor_from_json(monitor, &borrowed->monitors[borrowed->monitor_count++]);
    }
    return valid || error_set(error, "damaged_log", "the record log's description is not valid");
}

struct record_description *record_description_from_json(const json_t *json, struct error *error) {
    const json_t *monitors = json_object_get(json, "monitors");
    const size_t count = json_array_size(monitors);
    struct record_description borrowed = {
        .monitors = calloc(count + 1, sizeof *borrowed.monitors),
        .snapshots = calloc(count + 1, sizeof *borrowed.snapshots),
    };
    double *metres = calloc(count_coordinates(monitors) + 1, sizeof *metres);
    const bool ok = borrowed.monitors && borrowed.snapshots && metres
                        ? borrow_json(json, &borrowed, metres, error)
                        : error_no_memory(error);
    struct record_description *copy = ok ? record_description_copy(&borrowed, error) : NULL;
    free(borrowed.monitors);
    free(borrowed.snapshots);
    free(metres);
    return copy;
}

struct record_description *record_description_take_json(json_t *json, struct error *error) {
    if (!json) {
        (void)error_no_memory(error);
        return NULL;
    }
    struct record_description *description = record_description_from_json(json, error);
    json_decref(json);
    return description;
}

size_t record_description_bytes(const struct record_description *description) {
    size_t size = sizeof *description;
    for (int64_t m = 0; m < description->monitor_count; m++)
        size += sizeof *description->monitors + strlen(description->monitors[m].name) + 1;
    for (int64_t s = 0; s < description->snapshot_count; s++) {
        const struct record_snapshot *snapshot = &description->snapshots[s];
        size += sizeof *snapshot + strlen(snapshot->name) + 1;
        for (int a = 0; a < 3; a++)
            size += (size_t)snapshot->count[a] * sizeof(double);
    }
    return size;
}

// Copies to *end, and moves that on.
static void *put(char **end, const void *bytes, size_t size) {
    char *start = *end;
    if (size > 0)
        *end = mempcpy(start, bytes, size);
    return start;
}

struct record_description *record_description_copy(const struct record_description *description,
                                                   struct error *error) {
    struct record_description *copy = malloc(record_description_bytes(description));
    if (!copy) {
        (void)error_no_memory(error);
        return NULL;
    }
    *copy = *description;
    char *end = (char *)(copy + 1);
    copy->monitors =
        put(&end, copy->monitors, (size_t)copy->monitor_count * sizeof *copy->monitors);
    copy->snapshots =
        put(&end, copy->snapshots, (size_t)copy->snapshot_count * sizeof *copy->snapshots);
    struct record_snapshot *snapshots = copy->snapshots;
    for (int64_t s = 0; s < copy->snapshot_count; s++)
        for (int a = 0; a < 3; a++)
            snapshots[s].coordinates[a] = put(&end, snapshots[s].coordinates[a],
                                              (size_t)snapshots[s].count[a] * sizeof(double));
    // The names come last, as they would spoil the alignment.
    for (int64_t s = 0; s < copy->snapshot_count; s++)
        snapshots[s].name = put(&end, snapshots[s].name, strlen(snapshots[s].name) + 1);
    for (int64_t m = 0; m < copy->monitor_count; m++)
        copy->monitors[m].name =
            put(&end, copy->monitors[m].name, strlen(copy->monitors[m].name) + 1);
    return copy;
}

static bool monitors_alike(const struct record_monitor *a, const struct record_monitor *b) {
    return strcmp(a->name, b->name) == 0 && a->component_count == b->component_count &&
           memcmp(a->components, b->components, (size_t)a->component_count) == 0;
}

static bool snapshots_alike(const struct record_snapshot *a, const struct record_snapshot *b) {
    return strcmp(a->name, b->name) == 0 && a->component_count == b->component_count &&
           memcmp(a->components, b->components, (size_t)a->component_count) == 0;
}

bool record_description_alike(const struct record_description *a,
                              const struct record_description *b) {
    bool alike = a->monitor_count == b->monitor_count && a->snapshot_count == b->snapshot_count;
    for (int64_t m = 0; alike && m < a->monitor_count; m++)
        alike = monitors_alike(&a->monitors[m], &b->monitors[m]);
    for (int64_t s = 0; alike && s < a->snapshot_count; s++)
        alike = snapshots_alike(&a->snapshots[s], &b->snapshots[s]);
    return alike;
}

static bool monitors_equal(const struct record_monitor *a, const struct record_monitor *b) {
    for (int axis = 0; axis < 3; axis++)
        if (a->position[axis] != b->position[axis])
            return false;
    return a->has_run == b->has_run && a->run == b->run;
}

static bool snapshots_equal(const struct record_snapshot *a, const struct record_snapshot *b) {
    for (int axis = 0; axis < 3; axis++) {
        if (a->count[axis] != b->count[axis])
            return false;
        for (int64_t i = 0; i < a->count[axis]; i++)
            if (a->coordinates[axis][i] != b->coordinates[axis][i])
                return false;
    }
    return a->run == b->run && a->every == b->every && a->value_bytes == b->value_bytes;
}

bool record_description_equal(const struct record_description *a,
                              const struct record_description *b) {
    if (a->dt != b->dt || !record_description_alike(a, b))
        return false;
    for (int64_t m = 0; m < a->monitor_count; m++)
        if (!monitors_equal(&a->monitors[m], &b->monitors[m]))
            return false;
    for (int64_t s = 0; s < a->snapshot_count; s++)
        if (!snapshots_equal(&a->snapshots[s], &b->snapshots[s]))
            return false;
    return true;
}

int64_t record_description_find(const struct record_description *description, const char *name) {
    for (int64_t m = 0; m < description->monitor_count; m++)
        if (strcmp(description->monitors[m].name, name) == 0)
            return m;
    return -1;
}

int64_t record_description_find_snapshot(const struct record_description *description,
                                         const char *name) {
    for (int64_t s = 0; s < description->snapshot_count; s++)
        if (strcmp(description->snapshots[s].name, name) == 0)
            return s;
    return -1;
}
