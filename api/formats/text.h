// Numbers and names as JSON and CSV spell them. Numbers read back as exactly the same double.
#ifndef FDTD_API_FORMATS_TEXT_H
#define FDTD_API_FORMATS_TEXT_H

#include "common/buffer.h"

#include <jansson.h>

#define CSV_CONTENT_TYPE "text/csv; charset=utf-8"

// What is not finite becomes null in JSON, and an empty field in CSV.
void text_json_number(struct buffer *out, double number);
void text_csv_number(struct buffer *out, double number);

// On one line. NULL, which is what jansson gives when memory is short, fails the buffer.
void text_json(struct buffer *out, const json_t *json);
void text_json_string(struct buffer *out, const char *text);

// Quoted if need be. An apostrophe goes before text that a spreadsheet would run as a formula.
void text_csv_field(struct buffer *out, const char *text);

#endif
