#include "common/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The variable alone does not tell: it is inherited by programs whose stderr goes elsewhere.
static bool stderr_is_journal(void) {
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat status;
    if (!stream || fstat(STDERR_FILENO, &status) != 0)
        return false;
    char ours[48];
    (void)snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)status.st_dev,
                   (uintmax_t)status.st_ino);
    return strcmp(stream, ours) == 0;
}

// The bytes of the character at `text`, or 0 if it is a control character or not UTF-8.
static int printable_length(const unsigned char *text) {
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    const int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & (0x7fU >> (unsigned)length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0U) != 0x80)
            return 0;
        code = code << 6U | (text[i] & 0x3fU);
    }
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

static void make_printable(unsigned char *text) {
    while (*text) {
        const int length = printable_length(text);
        if (length)
            text += length;
        else
            *text++ = '?';
    }
}

void log_line(enum log_level level, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    make_printable((unsigned char *)text);

    const char *label = level == LOG_LEVEL_ERROR     ? "error: "
                        : level == LOG_LEVEL_WARNING ? "warning: "
                                                     : "";
    // A log that cannot be written has nowhere to say so.
    if (stderr_is_journal())
        (void)fprintf(stderr, "<%d>%s\n", (int)level, text);
    else
        (void)fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, label, text);
}
