// Where a daemon lives unless it is told otherwise. fdtdd and fdtdctl must agree on it.
#ifndef FDTD_COMMON_ENDPOINTS_H
#define FDTD_COMMON_ENDPOINTS_H

#include <stdbool.h>
#include <sys/socket.h>

#define ENDPOINT_TCP "127.0.0.1:3383"

// The socket of the system's service. Its users lack its $RUNTIME_DIRECTORY, so they try this too.
#define ENDPOINT_SYSTEM_SOCKET "/run/fdtdd/fdtdd.sock"

// Both give a path that the caller frees, or NULL if the environment names no such place.

// $STATE_DIRECTORY, else $XDG_STATE_HOME/fdtdd, else $HOME/.local/state/fdtdd.
char *endpoint_state_folder(void);

// fdtdd.sock in $RUNTIME_DIRECTORY, else in $XDG_RUNTIME_DIR, else in endpoint_state_folder().
char *endpoint_socket(void);

// Whether an IP address is one that no other host can use.
bool endpoint_is_loopback(const struct sockaddr *address);

#endif
