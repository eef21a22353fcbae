#include "model/read/node.h"

#include "model/read/lookalike.h"
#include "model/read/spelling.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node node_member(const struct node *object, const char *key) {
    return (struct node){json_object_get(object->value, key), object->reader, object, key, 0};
}

struct node node_item(const struct node *list, size_t index) {
    return (struct node){json_array_get(list->value, index), list->reader, list, NULL, index};
}

void pointer_append(struct pointer *pointer, const char *key, size_t index) {
    char *end = pointer->text + strlen(pointer->text);
    const char *const last = pointer->text + sizeof pointer->text - 1;
    if (!key) {
        (void)snprintf(end, (size_t)(last - end) + 1, "/%zu", index);
        return;
    }
    if (end < last)
        *end++ = '/';
    for (; *key && end + 1 < last; key++) {
        if (*key == '~' || *key == '/') {
            *end++ = '~';
            *end++ = *key == '~' ? '0' : '1';
        } else {
            *end++ = *key;
        }
    }
    *end = '\0';
}

struct pointer node_pointer(const struct node *node) {
    struct pointer pointer = {""};
    for (const struct node *done = NULL; done != node;) {
        const struct node *next = node;
        while (next->parent != done)
            next = next->parent;
        if (done)
            pointer_append(&pointer, next->key, next->index);
        done = next;
    }
    return pointer;
}

// A key or a word that looks right is often refused for a character that does not show.
static void name_lookalike(struct error *error, const char *what, const char *text) {
    const struct lookalike *odd = text ? lookalike_in(text, strlen(text)) : NULL;
    if (odd)
        error_format(error, error->code, error->path, "%s. The %s holds %s", error->message, what,
                     odd->name);
}

void node_report(const struct node *node, const char *code, const char *format, ...) {
    struct error *error = node->reader->error;
    char text[2 * sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const struct pointer path = node_pointer(node);
    if (!node->parent)
        error_format(error, code, path.text, "the job %s", text);
    else if (node->key)
        error_format(error, code, path.text, "\"%s\" %s", node->key, text);
    else
        error_format(error, code, path.text, "item %zu of \"%s\" %s", node->index,
                     node->parent->key ? node->parent->key : "the list", text);
    name_lookalike(error, "key", node->key);
    name_lookalike(error, "value", json_string_value(node->value));
}

void *node_allocate(const struct node *node, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        (void)error_no_memory(node->reader->error);
    return memory;
}

static void report_mismatch(const struct node *node, const char *wanted) {
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",  [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null",
    };
    if (node->value)
        node_report(node, "invalid_job", "must be %s, not %s", wanted,
                    kinds[json_typeof(node->value)]);
    else
        node_report(node, "invalid_job", "is missing: give %s", wanted);
}
#define mismatch(node, wanted) (report_mismatch(node, wanted), false)

bool is_comment(const char *key) {
    return strcmp(key, "comment") == 0;
}

static bool is_listed(const char *key, const char *const *keys) {
    for (; keys && *keys; keys++)
        if (strcmp(key, *keys) == 0)
            return true;
    return false;
}

bool read_object(const struct node *node, const char *const *keys, const char *const *more_keys) {
    if (!json_is_object(node->value))
        return mismatch(node, "an object");
    const char *key;
    json_t *value;
    json_object_foreach (node->value, key, value) {
        if (is_comment(key) || is_listed(key, keys) || is_listed(key, more_keys))
            continue;
        struct spelling spelling = {.given = key, .of_keys = true};
        for (; *keys; keys++)
            spelling_offer(&spelling, *keys);
        for (; more_keys && *more_keys; more_keys++)
            spelling_offer(&spelling, *more_keys);
        const struct node member = node_member(node, key);
        node_report(&member, "unknown_key", "is not a known key%s The keys here are %s",
                    spelling_hint(&spelling).text, spelling.offered);
        return false;
    }
    return true;
}

bool read_list(const struct node *node, int64_t limit, int64_t *count) {
    if (node->value && !json_is_array(node->value))
        return mismatch(node, "a list");
    const int64_t size = (int64_t)json_array_size(node->value);
    if (size > limit)
        return node_too_large(node, "has %" PRId64 " items; the limit is %" PRId64, size, limit);
    *count = size;
    return true;
}

static const char *keyword_at(struct keywords keywords, size_t row) {
    return *(const char *const *)((const char *)keywords.rows + row * keywords.row_size);
}

bool read_keyword(const struct node *node, struct keywords keywords, size_t *row) {
    const char *given = json_string_value(node->value);
    for (*row = 0; given && *row < keywords.count; ++*row)
        if (strcasecmp(given, keyword_at(keywords, *row)) == 0)
            return true;
    struct spelling spelling = {.given = given ? given : ""};
    for (size_t i = 0; i < keywords.count; i++)
        spelling_offer(&spelling, keyword_at(keywords, i));
    if (given)
        return node_fail(node, "cannot be \"%s\"%s The choices are %s", given,
                         spelling_hint(&spelling).text, spelling.offered);
    char wanted[sizeof spelling.offered + 16];
    (void)snprintf(wanted, sizeof wanted, "one of %s", spelling.offered);
    return mismatch(node, wanted);
}

// An object's keys depend on its type, so a misspelt type key is looked for on its own.
static bool check_not_misspelt(const struct node *object, const char *wanted) {
    struct spelling spelling = {.given = wanted};
    const char *key;
    json_t *value;
    json_object_foreach (object->value, key, value)
        spelling_offer(&spelling, key);
    if (!spelling.nearest || spelling.distance > 1)
        return true;
    const struct node member = node_member(object, spelling.nearest);
    node_report(&member, "unknown_key", "is not a known key; did you mean \"%s\"?", wanted);
    return false;
}

const void *read_type(const struct node *object, const char *key, struct keywords types) {
    if (!json_is_object(object->value)) {
        report_mismatch(object, "an object");
        return NULL;
    }
    const struct node name = node_member(object, key);
    size_t row;
    if ((!name.value && !check_not_misspelt(object, key)) || !read_keyword(&name, types, &row))
        return NULL;
    const struct named_type *found = (const struct named_type *)types.rows + row;
    if (!found->type)
        node_report(&name, "not_supported", "is \"%s\", which is not supported by this version",
                    found->name);
    return found->type;
}

bool read_string(const struct node *node, const char **text) {
    *text = json_string_value(node->value);
    return *text || mismatch(node, "a string");
}

bool read_name(const struct node *node, const char **name) {
    if (!read_string(node, name))
        return false;
    if (strlen(*name) > LIMIT_NAME_BYTES)
        return node_too_large(node, "is %zu bytes long; the limit is %d", strlen(*name),
                              LIMIT_NAME_BYTES);
    // U+0080 to U+009F are control characters too, and some terminals obey them.
    for (const unsigned char *c = (const unsigned char *)*name; *c; c++)
        if (*c < 0x20 || *c == 0x7f || (*c == 0xc2 && c[1] < 0xa0))
            return node_fail(node, "must not hold control characters, such as a tab or a newline");
    return true;
}

bool read_number(const struct node *node, enum sign sign, double *number) {
    if (!json_is_number(node->value))
        return mismatch(node, "a number");
    const double x = json_number_value(node->value);
    if (sign == POSITIVE && x <= 0)
        return node_fail(node, "must be greater than 0, not %g", x);
    if (sign == NOT_NEGATIVE && x < 0)
        return node_fail(node, "must be 0 or more, not %g", x);
    if (fabs(x) > LARGEST_NUMBER)
        return node_fail(node, "is %g; no number may exceed %g in size", x, LARGEST_NUMBER);
    if (sign == POSITIVE && x < 1 / LARGEST_NUMBER)
        return node_fail(node, "is %g; it must be at least %g", x, 1 / LARGEST_NUMBER);
    *number = x;
    return true;
}

bool read_count(const struct node *node, int64_t least, int64_t limit, int64_t *count) {
    if (!json_is_number(node->value))
        return mismatch(node, "a whole number");
    const double x = json_number_value(node->value);
    if (x != floor(x) || x < (double)least)
        return node_fail(node, "must be a whole number from %" PRId64 " up, not %.15g", least, x);
    if (x > (double)limit)
        return node_too_large(node, "is %.15g; the limit is %" PRId64, x, limit);
    *count = (int64_t)x;
    return true;
}

bool read_triple(const struct node *node, enum sign sign, double triple[3]) {
    if (!json_is_array(node->value))
        return mismatch(node, "a list of three numbers, [x, y, z]");
    if (json_array_size(node->value) != 3)
        return node_fail(node, "must have three numbers, [x, y, z], not %zu",
                         json_array_size(node->value));
    for (size_t axis = 0; axis < 3; axis++) {
        const struct node item = node_item(node, axis);
        if (!read_number(&item, sign, &triple[axis]))
            return false;
    }
    return true;
}

bool read_number_or_triple(const struct node *node, enum sign sign, double triple[3]) {
    if (json_is_array(node->value))
        return read_triple(node, sign, triple);
    if (!json_is_number(node->value))
        return mismatch(node, "a number, or a list of three");
    if (!read_number(node, sign, &triple[0]))
        return false;
    triple[1] = triple[2] = triple[0];
    return true;
}

bool read_length(const struct node *node, enum sign sign, double *length) {
    if (!read_number(node, sign, length))
        return false;
    *length *= node->reader->job->unit;
    return true;
}

bool read_point(const struct node *node, double point[3]) {
    if (!read_triple(node, ANY_SIGN, point))
        return false;
    for (int axis = 0; axis < 3; axis++)
        point[axis] *= node->reader->job->unit;
    return true;
}

bool read_point_in_domain(const struct node *node, double point[3]) {
    if (!read_point(node, point))
        return false;
    const struct job *job = node->reader->job;
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &job->grid.axes[a];
        if (!grid_is_invariant(axis) &&
            (point[a] < axis->low - axis->slack || point[a] > axis->high + axis->slack))
            return node_fail(node,
                             "lies outside the domain: %c is %.10g %s, and the domain spans "
                             "%.10g to %.10g. Move it inside, or enlarge the grid",
                             axis_letter(a), point[a] / job->unit, job->unit_name,
                             axis->low / job->unit, axis->high / job->unit);
        point[a] = clamp(point[a], axis->low, axis->high);
    }
    return true;
}

bool read_corners(const struct node *object, struct box *box) {
    const struct node min = node_member(object, "min"), max = node_member(object, "max");
    if (!read_point(&min, box->low) || !read_point(&max, box->high))
        return false;
    const struct job *job = object->reader->job;
    for (int a = 0; a < 3; a++) {
        if (box->high[a] < box->low[a] - job->grid.axes[a].slack)
            return node_fail(&max, "is below \"min\" in %c (%.10g < %.10g): swap them",
                             axis_letter(a), box->high[a] / job->unit, box->low[a] / job->unit);
        box->high[a] = greater(box->high[a], box->low[a]);
    }
    return true;
}
