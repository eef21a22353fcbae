#include "api/caller.h"

#include "common/checked.h"
#include "common/clock.h"
#include "common/files.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define NAME_LIFE_SECONDS 60.0

bool caller_identify(struct caller *caller, int socket, const struct user_names *names,
                     struct error *error) {
    // The domain comes first, because SO_PEERCRED also succeeds on TCP.
    int domain;
    if (getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain}) != 0)
        return file_error(error, "identify", "the caller");
    if (domain != AF_UNIX) {
        *caller = (struct caller){.name = ANONYMOUS};
        return true;
    }
    struct ucred peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return file_error(error, "identify", "the caller");
    *caller = (struct caller){
        .is_local_user = true, .is_admin = peer.uid == 0 || peer.uid == geteuid(), .uid = peer.uid};
    const struct user_name *known = &names->items[peer.uid % COUNT_OF(names->items)];
    if (known->uid == peer.uid && clock_seconds() < known->expires)
        memcpy(caller->name, known->name, sizeof caller->name);
    return true;
}

static bool suits_an_owner(const char *name) {
    json_t *text = json_string(name);
    const bool is_utf8 = text != NULL;
    json_decref(text);
    return is_utf8 && name[0] && strlen(name) < JOB_OWNER_SIZE && strcmp(name, ANONYMOUS) != 0;
}

bool caller_look_up_name(struct caller *caller, struct error *error) {
    struct passwd entry;
    struct passwd *found;
    char storage[16384];
    errno = getpwuid_r(caller->uid, &entry, storage, sizeof storage, &found);
    if (errno != 0 && errno != ENOENT)
        return file_error(error, "look up", "the caller's user name");
    // No user's name has a colon in it.
    if (found && suits_an_owner(found->pw_name))
        (void)snprintf(caller->name, sizeof caller->name, "%s", found->pw_name);
    else
        (void)snprintf(caller->name, sizeof caller->name, "uid:%u", caller->uid);
    return true;
}

void caller_remember_name(const struct caller *caller, struct user_names *names) {
    struct user_name *known = &names->items[caller->uid % COUNT_OF(names->items)];
    *known = (struct user_name){.uid = caller->uid, .expires = clock_seconds() + NAME_LIFE_SECONDS};
    memcpy(known->name, caller->name, sizeof known->name);
}

bool caller_may_use(const struct caller *caller, const struct job_record *job) {
    return caller->is_admin || strcmp(job->owner, caller->name) == 0 ||
           strcmp(job->owner, ANONYMOUS) == 0;
}
