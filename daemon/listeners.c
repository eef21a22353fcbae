#include "daemon/listeners.h"

#include "common/endpoints.h"
#include "common/files.h"
#include "daemon/state_folder.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

static const char *unix_path(const char *address) {
    const size_t length = strlen(UNIX_PREFIX);
    return strncmp(address, UNIX_PREFIX, length) == 0 ? address + length : NULL;
}

static struct listener *add(struct listeners *listeners, const struct sockaddr *address,
                            socklen_t length, const char *name, struct error *error) {
    const int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int on = 1;
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd, address, length) == 0 && listen(fd, SOMAXCONN) == 0) {
        listeners->items[listeners->count].socket = fd;
        return &listeners->items[listeners->count++];
    }
    error_format(error, "cannot_listen", "",
                 "cannot listen on %s: %s; name another address with --listen", name,
                 strerror(errno));
    if (fd >= 0)
        close(fd);
    return NULL;
}

// A socket's file that a killed daemon left behind. A live socket or another file is not ours.
static bool is_stale(const struct sockaddr_un *address) {
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return false;
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;
    const bool refused = connect(fd, (const struct sockaddr *)address, sizeof *address) != 0 &&
                         errno == ECONNREFUSED;
    close(fd);
    return refused;
}

static bool listen_unix(struct listeners *listeners, const char *path, struct error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!path[0] || !memccpy(address.sun_path, path, '\0', sizeof address.sun_path))
        return error_set(error, "bad_setting",
                         "a unix socket's path must have 1 to %zu bytes, unlike \"%s\"",
                         sizeof address.sun_path - 1, path);
    if (is_stale(&address) && unlink(path) != 0)
        return file_error(error, "remove", path);
    struct listener *listener =
        add(listeners, (const struct sockaddr *)&address, sizeof address, path, error);
    if (!listener)
        return false;
    (void)snprintf(listener->address, sizeof listener->address, UNIX_PREFIX "%s", address.sun_path);
    // Callers are known by their user, so it is the socket's folder that says who may call.
    return chmod(path, 0666) == 0 || file_error(error, "set the mode of", path);
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24U == IN_LOOPBACKNET;
}

static bool name_bound_address(struct listener *listener, struct error *error) {
    struct sockaddr_storage bound = {0};
    socklen_t length = sizeof bound;
    char host[INET6_ADDRSTRLEN];
    char port[8];
    if (getsockname(listener->socket, (struct sockaddr *)&bound, &length) != 0 ||
        getnameinfo((struct sockaddr *)&bound, length, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return file_error(error, "read", "a socket's address");
    (void)snprintf(listener->address, sizeof listener->address,
                   bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    return true;
}

// HOST:PORT, with an IPv6 address in brackets. A name stands for its IPv4 address.
static struct addrinfo *resolve(const char *text, struct error *error) {
    const char *colon = strrchr(text, ':');
    const char *port = colon ? colon + 1 : "";
    if (!port[0] || port[strspn(port, "0123456789")] || strtol(port, NULL, 10) > UINT16_MAX) {
        error_format(error, "bad_setting", "",
                     "listen must be HOST:PORT, as " ENDPOINT_TCP ", or unix:PATH, not \"%s\"",
                     text);
        return NULL;
    }
    const int brackets = text[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    (void)snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
    const struct addrinfo hints = {.ai_family = brackets ? AF_INET6 : AF_INET,
                                   .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    const int status = getaddrinfo(host, port, &hints, &found);
    if (status == 0)
        return found;
    error_format(error, "cannot_listen", "", "cannot listen on %s: %s", text, gai_strerror(status));
    return NULL;
}

static bool listen_tcp(struct listeners *listeners, const char *text, struct error *error) {
    struct addrinfo *found = resolve(text, error);
    if (!found)
        return false;
    struct listener *listener = NULL;
    if (is_loopback(found->ai_addr))
        listener = add(listeners, found->ai_addr, found->ai_addrlen, text, error);
    else
        error_format(error, "not_supported", "",
                     "listening on %s, beyond loopback, needs tokens, which this version does not "
                     "support; listen on 127.0.0.1 and reach it through an SSH tunnel",
                     text);
    freeaddrinfo(found);
    return listener && name_bound_address(listener, error);
}

static bool listen_by_default(struct listeners *listeners, struct error *error) {
    char *path = endpoint_socket();
    if (!path)
        return error_set(error, "bad_setting", "HOME is not set; name addresses with --listen");
    char *slash = strrchr(path, '/');
    *slash = '\0';
    bool ok = make_folders(path, error);
    *slash = '/';
    ok = ok && listen_unix(listeners, path, error) && listen_tcp(listeners, ENDPOINT_TCP, error);
    free(path);
    return ok;
}

bool listeners_open(struct listeners *listeners, char *const *addresses, struct error *error) {
    if (!*addresses)
        return listen_by_default(listeners, error);
    for (; *addresses; addresses++) {
        const char *path = unix_path(*addresses);
        if (!(path ? listen_unix(listeners, path, error)
                   : listen_tcp(listeners, *addresses, error)))
            return false;
    }
    return true;
}

void listeners_close(struct listeners *listeners) {
    for (int i = 0; i < listeners->count; i++) {
        const struct listener *listener = &listeners->items[i];
        if (listener->socket >= 0)
            close(listener->socket);
        const char *path = unix_path(listener->address);
        if (path)
            (void)unlink(path); // The next start removes a stale one.
    }
}
