// For TCP, see sock_diag(7).
#include "api/socket_owner.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// The same in every network namespace. It finds a socket whether or not that is bound to it.
enum { LOOPBACK_INTERFACE = 1 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct question {
    struct nlmsghdr head;
    struct inet_diag_req_v2 body;
};

// The attributes that follow it are cut off.
struct answer {
    struct nlmsghdr head;
    union {
        struct inet_diag_msg found;
        struct nlmsgerr failure;
    };
};

bool unix_peer_owner(int connection, uid_t *uid) {
    struct ucred peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return false;
    *uid = peer.uid;
    return true;
}

static bool find_peer(int connection, union address *peer) {
    return getpeername(connection, &peer->any, &(socklen_t){sizeof *peer}) == 0;
}

static void copy_end(const union address *end, __be32 ip[4], __be16 *port) {
    if (end->any.sa_family == AF_INET6) {
        memcpy(ip, &end->v6.sin6_addr, sizeof end->v6.sin6_addr);
        *port = end->v6.sin6_port;
    } else {
        ip[0] = end->v4.sin_addr.s_addr;
        *port = end->v4.sin_port;
    }
}

// The kernel has answered by the time that the question is sent.
static bool ask_kernel(const struct question *question, struct answer *answer) {
    const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    const bool answered = send(kernel, question, sizeof *question, 0) >= 0 &&
                          recv(kernel, answer, sizeof *answer, MSG_DONTWAIT) >= 0;
    const int cause = answered ? -answer->failure.error : errno;
    close(kernel);
    if (answered && answer->head.nlmsg_type == SOCK_DIAG_BY_FAMILY)
        return true;
    errno = cause;
    return false;
}

bool tcp_peer_owner(int connection, uid_t *uid) {
    union address own = {0}, peer = {0};
    if (getsockname(connection, &own.any, &(socklen_t){sizeof own}) != 0 ||
        !find_peer(connection, &peer))
        return false;
    struct question question = {
        .head = {.nlmsg_len = sizeof question,
                 .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                 .nlmsg_flags = NLM_F_REQUEST},
        .body = {.sdiag_family = (uint8_t)peer.any.sa_family,
                 .sdiag_protocol = IPPROTO_TCP,
                 .id = {.idiag_if = LOOPBACK_INTERFACE,
                        .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    struct inet_diag_sockid *id = &question.body.id;
    copy_end(&peer, id->idiag_src, &id->idiag_sport);
    copy_end(&own, id->idiag_dst, &id->idiag_dport);
    struct answer answer = {0};
    if (!ask_kernel(&question, &answer))
        return false;
    // A closed socket has no inode, and may show as root's. For one that is gone, the kernel gives
    // any listener on its port. And after a reset, another's connection may have the same ends.
    if (answer.found.idiag_inode == 0 || answer.found.id.idiag_dport != id->idiag_dport ||
        !find_peer(connection, &peer)) {
        errno = ENOTCONN;
        return false;
    }
    *uid = answer.found.idiag_uid;
    return true;
}
