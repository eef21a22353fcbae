#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Drops the last character of a text that was cut, as the cut may have split its UTF-8 bytes.
static void mend_cut(char *text, size_t size, int wanted) {
    if (wanted < 0 || (size_t)wanted < size)
        return;
    size_t end = size - 2;
    while (end > 0 && ((unsigned char)text[end] & 0xc0U) == 0x80U)
        end--;
    text[end] = '\0';
}

void error_format(struct error *error, const char *code, const char *path, const char *format,
                  ...) {
    // Built aside, because the arguments may point into *error.
    struct error built = {0};
    mend_cut(built.code, sizeof built.code, snprintf(built.code, sizeof built.code, "%s", code));
    mend_cut(built.path, sizeof built.path, snprintf(built.path, sizeof built.path, "%s", path));
    va_list arguments;
    va_start(arguments, format);
    const int wanted = vsnprintf(built.message, sizeof built.message, format, arguments);
    va_end(arguments);
    mend_cut(built.message, sizeof built.message, wanted);
    *error = built;
}
