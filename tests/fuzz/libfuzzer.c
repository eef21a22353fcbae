// libFuzzer's way into the target that the variable FUZZ_TARGET names. Most changes of bytes only
// break JSON, so inputs with lines of JSON mostly get their values changed instead.
#include "common/checked.h"
#include "tests/fuzz/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const struct target *target(void) {
    static const struct target *chosen;
    if (!chosen)
        chosen = target_named(getenv("FUZZ_TARGET"));
    return chosen;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    target()->run((const char *)data, size);
    return 0;
}

static unsigned dice;

static size_t roll(size_t sides) {
    return sides ? (size_t)rand_r(&dice) % sides : 0;
}

static json_t *changed_number(double old) {
    static const double extremes[] = {0,     1,      2,      1e-6,   1e6,  1e9,   1e12,   1e40,
                                      1e-40, 1e-300, 5e-324, 0x1p31, 1e18, 1e308, 0x1p32, 65536};
    const double sign = roll(6) ? 1 : -1;
    const double choices[] = {
        sign * extremes[roll(COUNT_OF(extremes))], old * pow(10, (double)roll(61) - 30),
        old * pow(2, (double)roll(9) - 4),         old + (double)roll(5) - 2,
        old + sign * pow(10, -(double)roll(17)),   sign * (double)roll(17) / 2,
    };
    const double value = choices[roll(COUNT_OF(choices))];
    if (fabs(value) >= 0x1p63 && !roll(4))
        return json_integer(value > 0 ? INT64_MAX : INT64_MIN);
    return fabs(value) < 0x1p63 && value == floor(value) ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

static json_t *changed_string(const json_t *old) {
    uint8_t text[300];
    const size_t length = (size_t)size_min((int64_t)json_string_length(old), sizeof text);
    memcpy(text, json_string_value(old), length);
    return json_stringn((char *)text, LLVMFuzzerMutate(text, length, sizeof text));
}

// Key -> values that earlier inputs had under it, so that parts travel between documents.
static json_t *parts;
enum { MOST_KEYS = 300, PARTS_PER_KEY = 24, MOST_PART_BYTES = 1000 };

static void keep_part(const char *key, const json_t *value) {
    if (!json_object_get(parts, key) && json_object_size(parts) < MOST_KEYS)
        json_object_set_new(parts, key, json_array());
    json_t *kept = json_object_get(parts, key);
    if (!kept || json_dumpb(value, NULL, 0, JSON_ENCODE_ANY) > MOST_PART_BYTES)
        return;
    if (json_array_size(kept) == PARTS_PER_KEY)
        json_array_remove(kept, roll(PARTS_PER_KEY));
    json_array_append_new(kept, json_deep_copy(value));
}

static json_t *any_item(const json_t *array) {
    return json_array_get(array, roll(json_array_size(array)));
}

static void *any_member(json_t *object) {
    void *member = json_object_iter(object);
    for (size_t steps = roll(json_object_size(object)); steps > 0; steps--)
        member = json_object_iter_next(object, member);
    return member;
}

static json_t *changed(json_t *value);

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document
static void change_object(json_t *object) {
    void *member = any_member(roll(12) ? object : parts);
    if (!member)
        return;
    const char *key = json_object_iter_key(member);
    json_t *value = json_object_get(object, key);
    if (value)
        keep_part(key, value);
    json_t *other = any_item(json_object_get(parts, key));
    if (value && !roll(16))
        json_object_del(object, key);
    else if (json_is_array(value) && json_is_array(other) && !roll(8))
        json_array_append_new(value, json_deep_copy(any_item(other)));
    else
        json_object_set_new(object, key, value && roll(6) ? changed(value) : json_deep_copy(other));
}

// NOLINTNEXTLINE(misc-no-recursion)
static void change_array(json_t *array) {
    const size_t index = roll(json_array_size(array));
    json_t *item = json_array_get(array, index);
    if (!roll(16))
        json_array_remove(array, index);
    else if (!roll(16))
        json_array_append_new(array, json_deep_copy(item));
    else
        json_array_set_new(array, index, changed(item));
}

// A new reference, or NULL, at which jansson leaves the container as it was.
// NOLINTNEXTLINE(misc-no-recursion)
static json_t *changed(json_t *value) {
    if (!value || !roll(40))
        return json_deep_copy(any_item(json_object_iter_value(any_member(parts))));
    if (json_is_number(value))
        return changed_number(json_number_value(value));
    if (json_is_string(value))
        return changed_string(value);
    if (json_is_object(value))
        change_object(value);
    else if (json_is_array(value))
        change_array(value);
    else
        return roll(3) ? json_boolean(roll(2)) : json_null();
    return json_incref(value);
}

// The new size, or 0 if the line is not an object or no longer fits.
static size_t change_line(char *text, size_t size, size_t capacity, char *line, char *end) {
    json_t *object = json_loadb(line, (size_t)(end - line), 0, NULL);
    for (size_t changes = 1 + roll(3); json_is_object(object) && changes > 0; changes--)
        change_object(object);
    const size_t length = json_is_object(object) ? json_dumpb(object, NULL, 0, JSON_COMPACT) : 0;
    const size_t new_size = size - (size_t)(end - line) + length;
    const bool fits = length > 0 && new_size <= capacity;
    if (fits) {
        memmove(line + length, end, (size_t)(text + size - end));
        require(json_dumpb(object, line, length, JSON_COMPACT) == length);
    }
    json_decref(object);
    return fits ? new_size : 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    dice = seed;
    if (!parts)
        parts = json_object();
    size_t new_size = 0;
    if (target()->has_json && roll(8)) {
        char *text = (char *)data;
        char *line = memrchr(text, '\n', roll(size));
        line = line ? line + 1 : text;
        char *end = memchr(line, '\n', (size_t)(text + size - line));
        new_size = change_line(text, size, capacity, line, end ? end : text + size);
    }
    return new_size ? new_size : LLVMFuzzerMutate(data, size, capacity);
}
