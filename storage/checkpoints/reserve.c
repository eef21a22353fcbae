#include "storage/checkpoints/reserve.h"

#include <fcntl.h>
#include <unistd.h>

void reserve_take(struct reserve *reserve, const char *folder, int64_t bytes) {
    reserve->fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (reserve->fd < 0)
        return;
    if (fallocate(reserve->fd, 0, 0, bytes) == 0)
        atomic_store(&reserve->bytes, bytes);
    else
        close(reserve->fd);
}

int64_t reserve_release(struct reserve *reserve) {
    const int64_t bytes = atomic_exchange(&reserve->bytes, 0);
    if (bytes > 0)
        close(reserve->fd);
    return bytes;
}
