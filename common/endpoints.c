#include "common/endpoints.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>

// The variable's folder with `tail` appended. XDG has relative paths ignored.
static char *under(const char *variable, const char *tail) {
    const char *folder = getenv(variable);
    char *path;
    return folder && folder[0] == '/' && asprintf(&path, "%s%s", folder, tail) >= 0 ? path : NULL;
}

char *endpoint_state_folder(void) {
    char *path = under("STATE_DIRECTORY", "");
    if (!path)
        path = under("XDG_STATE_HOME", "/fdtdd");
    return path ? path : under("HOME", "/.local/state/fdtdd");
}

char *endpoint_socket(void) {
    char *path = under("RUNTIME_DIRECTORY", "/fdtdd.sock");
    if (!path)
        path = under("XDG_RUNTIME_DIR", "/fdtdd.sock");
    if (path)
        return path;
    char *state = endpoint_state_folder();
    if (!state || asprintf(&path, "%s/fdtdd.sock", state) < 0)
        path = NULL;
    free(state);
    return path;
}

bool endpoint_is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6) {
        const struct in6_addr *ip = &((const struct sockaddr_in6 *)address)->sin6_addr;
        return IN6_IS_ADDR_LOOPBACK(ip) ||
               (IN6_IS_ADDR_V4MAPPED(ip) && ip->s6_addr[12] == IN_LOOPBACKNET);
    }
    return address->sa_family == AF_INET &&
           ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24U == IN_LOOPBACKNET;
}
