#include "storage/records/description.h"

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

json_t *record_monitor_to_json(const struct record_monitor *monitor) {
    json_t *names = json_array();
    for (int c = 0; c < monitor->component_count; c++) {
        if (json_array_append_new(names, json_string(components[monitor->components[c]].name))) {
            json_decref(names);
            return NULL;
        }
    }
    const double *at = monitor->position;
    json_t *json = json_pack("{ss ss s[fff] so}", "name", monitor->name, "type", "probe",
                             "position", at[0], at[1], at[2], "components", names);
    if (!monitor->has_run || json_object_set_new(json, "run", json_integer(monitor->run)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

json_t *record_description_to_json(const struct record_description *description) {
    json_t *monitors = json_array();
    for (int64_t m = 0; m < description->monitor_count; m++) {
        if (json_array_append_new(monitors, record_monitor_to_json(&description->monitors[m]))) {
            json_decref(monitors);
            return NULL;
        }
    }
    return json_pack("{sf so}", "dt", description->dt, "monitors", monitors);
}

static int find_component(const char *name) {
    for (int c = 0; name && c < RECORD_COMPONENTS; c++)
        if (strcmp(name, components[c].name) == 0)
            return c;
    return -1;
}

static bool monitor_from_json(json_t *json, struct record_monitor *monitor) {
    double *at = monitor->position;
    json_t *names;
    json_int_t run = 0;
    if (json_unpack(json, "{ss s[FFF] so s?I}", "name", &monitor->name, "position", &at[0], &at[1],
                    &at[2], "components", &names, "run", &run) != 0 ||
        json_array_size(names) == 0 || json_array_size(names) > RECORD_COMPONENTS)
        return false;
    monitor->has_run = json_object_get(json, "run") != NULL;
    monitor->run = run;
    monitor->component_count = (int)json_array_size(names);
    for (int c = 0; c < monitor->component_count; c++) {
        int component = find_component(json_string_value(json_array_get(names, (size_t)c)));
        if (component < 0)
            return false;
        monitor->components[c] = (uint8_t)component;
    }
    return true;
}

struct record_description *record_description_from_json(const json_t *json, struct error *error) {
    const json_t *dt = json_object_get(json, "dt");
    const json_t *monitors = json_object_get(json, "monitors");
    size_t count = json_array_size(monitors);
    struct record_description borrowed = {json_number_value(dt), (int64_t)count,
                                          calloc(count + 1, sizeof *borrowed.monitors)};
    if (!borrowed.monitors) {
        (void)error_no_memory(error);
        return NULL;
    }
    bool valid = json_is_number(dt) && json_is_array(monitors);
    for (size_t m = 0; valid && m < count; m++)
        valid = monitor_from_json(json_array_get(monitors, m), &borrowed.monitors[m]);
    if (!valid)
        error_format(error, "damaged_log", "", "the record log's description is not valid");
    struct record_description *copy = valid ? record_description_copy(&borrowed, error) : NULL;
    free(borrowed.monitors);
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

struct record_description *record_description_copy(const struct record_description *description,
                                                   struct error *error) {
    size_t count = (size_t)description->monitor_count;
    size_t size = sizeof *description + count * sizeof *description->monitors;
    for (size_t m = 0; m < count; m++)
        size += strlen(description->monitors[m].name) + 1;
    struct record_description *copy = malloc(size);
    if (!copy) {
        (void)error_no_memory(error);
        return NULL;
    }
    *copy = *description;
    copy->monitors = (struct record_monitor *)(copy + 1);
    char *names = (char *)(copy->monitors + count);
    for (size_t m = 0; m < count; m++) {
        copy->monitors[m] = description->monitors[m];
        copy->monitors[m].name = names;
        names = stpcpy(names, description->monitors[m].name) + 1;
    }
    return copy;
}

static bool monitors_equal(const struct record_monitor *a, const struct record_monitor *b) {
    for (int axis = 0; axis < 3; axis++)
        if (a->position[axis] != b->position[axis])
            return false;
    return strcmp(a->name, b->name) == 0 && a->has_run == b->has_run && a->run == b->run &&
           a->component_count == b->component_count &&
           memcmp(a->components, b->components, (size_t)a->component_count) == 0;
}

bool record_description_equal(const struct record_description *a,
                              const struct record_description *b) {
    if (a->dt != b->dt || a->monitor_count != b->monitor_count)
        return false;
    for (int64_t m = 0; m < a->monitor_count; m++)
        if (!monitors_equal(&a->monitors[m], &b->monitors[m]))
            return false;
    return true;
}

int64_t record_description_find(const struct record_description *description, const char *name) {
    for (int64_t m = 0; m < description->monitor_count; m++)
        if (strcmp(description->monitors[m].name, name) == 0)
            return m;
    return -1;
}
