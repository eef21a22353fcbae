#include "api/formats/text.h"

#include <math.h>
#include <string.h>

void text_csv_number(struct buffer *out, double number) {
    // Zeros are common before a wave arrives. Many parsers would drop the sign of "-0".
    if (number == 0)
        buffer_append_text(out, signbit(number) ? "-0.0" : "0.0");
    else if (isfinite(number))
        buffer_printf(out, "%.17g", number);
}

void text_json_number(struct buffer *out, double number) {
    if (isfinite(number))
        text_csv_number(out, number);
    else
        buffer_append_text(out, "null");
}

static int append_dumped(const char *bytes, size_t size, void *out) {
    buffer_append(out, bytes, size);
    return 0;
}

void text_json(struct buffer *out, const json_t *json) {
    if (!json || json_dump_callback(json, append_dumped, out, JSON_ENCODE_ANY) != 0)
        out->failure = BUFFER_NO_MEMORY;
}

void text_json_string(struct buffer *out, const char *text) {
    json_t *json = json_string(text);
    text_json(out, json);
    json_decref(json);
}

void text_csv_field(struct buffer *out, const char *text) {
    char first = text[strspn(text, " ")];
    bool formula = first != '\0' && strchr("=+-@\t\r\n", first);
    // Some locales' spreadsheets split at semicolons or tabs.
    bool quoted = strpbrk(text, ",\"\r\n;\t") != NULL;
    buffer_append_text(out, quoted ? "\"" : "");
    buffer_append_text(out, formula ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        buffer_append(out, text, (size_t)(quote - text));
        buffer_append_text(out, "\"\"");
    }
    buffer_append_text(out, text);
    buffer_append_text(out, quoted ? "\"" : "");
}
