// One line to stderr for each event. Under systemd the journal gets its priority.
#ifndef FDTD_COMMON_LOG_H
#define FDTD_COMMON_LOG_H

#ifdef __cplusplus
extern "C" {
#endif

enum log_level { LOG_LEVEL_ERROR = 3, LOG_LEVEL_WARNING = 4, LOG_LEVEL_INFO = 6 };

// Control characters and bytes that are not UTF-8 become '?', so that a user's text can neither
// forge a line nor make the journal show it as a blob.
void log_line(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_error(...) log_line(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_line(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LOG_LEVEL_INFO, __VA_ARGS__)

#ifdef __cplusplus
}
#endif

#endif
