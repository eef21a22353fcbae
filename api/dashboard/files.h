// The dashboard's files, which embed.py compiles into the daemon.
#ifndef FDTD_API_DASHBOARD_FILES_H
#define FDTD_API_DASHBOARD_FILES_H

#include <stddef.h>

struct dashboard_file {
    const char *name; // below /dashboard/
    const char *content_type;
    const unsigned char *bytes;
    size_t size;
};

// A row without a name ends it.
extern const struct dashboard_file dashboard_files[];

#endif
