#include "common/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void log_line(enum log_level level, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';

    const char *label = level == LOG_LEVEL_ERROR     ? "error: "
                        : level == LOG_LEVEL_WARNING ? "warning: "
                                                     : "";
    // A log that cannot be written has nowhere to say so.
    if (getenv("JOURNAL_STREAM"))
        (void)fprintf(stderr, "<%d>%s\n", (int)level, text);
    else
        (void)fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, label, text);
}
