// The sockets that the daemon listens on.
#ifndef FDTD_DAEMON_LISTENERS_H
#define FDTD_DAEMON_LISTENERS_H

#include "daemon/settings.h"

struct listener {
    int socket;        // -1 once something else has taken it over
    char address[128]; // as bound: HOST:PORT or unix:PATH
};

// Starts as all zeros.
struct listeners {
    struct listener items[SETTING_LIST_ITEMS];
    int count;
};

// Binds the addresses, or the default ones if the list is empty. The listeners need
// listeners_close even after a failure.
bool listeners_open(struct listeners *listeners, char *const *addresses, struct error *error);

// Also removes the unix sockets' files.
void listeners_close(struct listeners *listeners);

#endif
