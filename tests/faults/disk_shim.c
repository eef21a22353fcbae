// Preloaded into a test's daemon and workers, where it stands between them and the files under
// $FAULTS_FOLDER/state. It leaves all other files alone. Beside that folder, rig.py keeps
//
//     plan      a struct plan, which all these processes share
//     journal   a line for each call, such as "sync jobs/1/probes.log"
//     disk/     if it exists: what the syncs have made safe, for power_cut.py
//
// A sync goes no further than that, as no test loses the kernel's cache.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// All but FAULT_EIO let half of a write through. A full disk and POWER last until the test ends
// them. EDQUOT spares all but the jobs' folders. So does LOSS, a sync that costs half its file.
enum fault {
    FAULT_NONE,
    FAULT_EIO,
    FAULT_ENOSPC,
    FAULT_SHORT,
    FAULT_KILL,
    FAULT_POWER,
    FAULT_EDQUOT,
    FAULT_LOSS
};

struct plan {
    _Atomic int64_t fault;
    _Atomic int64_t countdown; // of the calls that match; the one that takes it to 0 is struck
    _Atomic int64_t struck;
    _Atomic int64_t log_writes; // that may yet go to a probes.log. At 0 they wait; -1 is no limit
    char pattern[96];           // for a journal's line
};

static struct plan *plan;
static char state[PATH_MAX];
static int journal, disk;

static void require(bool condition, const char *action) {
    if (condition)
        return;
    (void)dprintf(STDERR_FILENO, "disk shim: cannot %s: %s\n", action, strerror(errno));
    abort();
}

__attribute__((constructor)) static void start(void) {
    const char *path = getenv("FAULTS_FOLDER");
    require(path && realpath(path, state), "find FAULTS_FOLDER");
    const int folder = open(state, O_RDONLY | O_CLOEXEC);
    (void)strncat(state, "/state", sizeof state - strlen(state) - 1);
    // The lock is inherited and never given up, so the test can wait for the last process to end.
    const int fd = openat(folder, "plan", O_RDWR);
    require(fd >= 0 && flock(fd, LOCK_SH) == 0, "lock the plan");
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    journal = openat(folder, "journal", O_WRONLY | O_APPEND | O_CLOEXEC);
    require(plan != MAP_FAILED && journal >= 0, "open the plan and the journal");
    disk = openat(folder, "disk", O_RDONLY | O_CLOEXEC);
    close(folder);
}

// The path within the state folder, which itself is ".", or NULL for one outside.
static const char *name_of_path(const char *path) {
    const size_t length = strlen(state);
    if (!plan || strncmp(path, state, length) != 0)
        return NULL;
    return path[length] == '/' ? path + length + 1 : path[length] ? NULL : ".";
}

static const char *name_of_fd(int fd, char path[PATH_MAX]) {
    char link[32];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const int before = errno;
    const ssize_t length = readlink(link, path, PATH_MAX - 1);
    errno = before;
    path[length > 0 ? length : 0] = '\0';
    return name_of_path(path);
}

// Failing

struct verdict {
    enum fault fault;
    bool first; // of a fault that lasts
};

static bool is_full(enum fault fault) {
    return fault == FAULT_ENOSPC || fault == FAULT_EDQUOT || fault == FAULT_LOSS;
}

static struct verdict judge(const char *call, const char *name) {
    if (!name)
        return (struct verdict){FAULT_NONE, false};
    char line[PATH_MAX + 16];
    const int length = snprintf(line, sizeof line, "%s %s", call, name);
    const enum fault fault = (enum fault)plan->fault;
    const bool first = fault && fnmatch(plan->pattern, line, 0) == 0 && plan->countdown-- == 1;
    if (first)
        plan->struck = true;
    line[length] = '\n';
    require(syscall(SYS_write, journal, line, length + 1) > 0, "write the journal");
    const bool lasts = plan->struck && (fault == FAULT_ENOSPC || fault == FAULT_POWER ||
                                        (is_full(fault) && fnmatch("jobs/*", name, 0) == 0));
    return (struct verdict){first || lasts ? fault : FAULT_NONE, first};
}

static bool fails(enum fault fault) {
    if (fault == FAULT_KILL || fault == FAULT_POWER)
        (void)raise(SIGKILL);
    if (fault != FAULT_EIO && !is_full(fault))
        return false;
    errno = fault == FAULT_EIO ? EIO : fault == FAULT_EDQUOT ? EDQUOT : ENOSPC;
    return true;
}

// This holds a job in mid-run, however small it is, unless a fault has struck.
static void wait_for_leave(const char *name) {
    if (!name || fnmatch("*/probes.log", name, 0) != 0)
        return;
    for (int64_t left; !plan->struck && (left = plan->log_writes) >= 0;) {
        if (left == 0)
            usleep(1000);
        else if (atomic_compare_exchange_strong(&plan->log_writes, &left, left - 1))
            return;
    }
}

// An offset of -1 is the file's own position.
static ssize_t write_parts(int fd, const struct iovec *parts, int count, off_t offset) {
    char path[PATH_MAX];
    const char *name = name_of_fd(fd, path);
    wait_for_leave(name);
    const struct verdict verdict = judge("write", name);
    if (!verdict.first || verdict.fault == FAULT_EIO)
        return fails(verdict.fault) ? -1 : pwritev2(fd, parts, count, offset, 0);
    const struct iovec half = {parts->iov_base, (parts->iov_len + 1) / 2};
    const ssize_t written =
        pwritev2(fd, count > 1 ? parts : &half, count > 1 ? count / 2 : 1, offset, 0);
    // A full disk reports a short write, and refuses the rest.
    return !is_full(verdict.fault) && fails(verdict.fault) ? -1 : written;
}

// Remembering what is safe. In disk/, INODE is a file's safe content, and INODE.now a link to it,
// which also keeps its number from being used again. %PATH lists a folder's safe names.

static void pin(const char *path, ino_t inode) {
    char link[32];
    (void)snprintf(link, sizeof link, "%ju.now", (uintmax_t)inode);
    require(linkat(AT_FDCWD, path, disk, link, AT_SYMLINK_FOLLOW) == 0 || errno == EEXIST ||
                errno == ENOENT,
            "link a file");
}

static void copy_file(const char *path, int copy) {
    const int source = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = -1;
    while (source >= 0 && (count = sendfile(copy, source, NULL, 1 << 30)) > 0)
        continue;
    require(count == 0, "copy a file");
    close(source);
}

static void list_folder(const char *path, int list) {
    DIR *folder = opendir(path);
    require(folder || errno == ENOENT, "list a folder");
    for (const struct dirent *item; folder && (item = readdir(folder));) {
        // Through a descriptor, as another thread may be giving the name to another file.
        const int fd = openat(dirfd(folder), item->d_name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        char link[32];
        (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        struct stat status;
        if (item->d_name[0] != '.' && fstat(fd, &status) == 0) {
            if (S_ISREG(status.st_mode))
                pin(link, status.st_ino);
            require(dprintf(list, "%u %ju %s\n", status.st_mode, (uintmax_t)status.st_ino,
                            item->d_name) > 0,
                    "write a list");
        }
        close(fd);
    }
    if (folder)
        closedir(folder);
}

static void remember(int fd, const char *name) {
    char link[32], key[PATH_MAX];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    struct stat status;
    const int lock = openat(disk, ".", O_RDONLY | O_CLOEXEC);
    require(flock(lock, LOCK_EX) == 0 && fstat(fd, &status) == 0, "lock the disk");
    const int draft = openat(disk, "draft", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (S_ISDIR(status.st_mode)) {
        list_folder(link, draft);
        (void)snprintf(key, sizeof key, "%%%s", name);
        for (char *slash; (slash = strchr(key, '/'));)
            *slash = '%';
    } else {
        pin(link, status.st_ino);
        copy_file(link, draft);
        (void)snprintf(key, sizeof key, "%ju", (uintmax_t)status.st_ino);
    }
    require(renameat(disk, "draft", disk, key) == 0, "keep a copy");
    close(draft);
    close(lock);
}

static int sync_file(int fd, long system_call) {
    char path[PATH_MAX];
    const char *name = name_of_fd(fd, path);
    if (!name)
        return (int)syscall(system_call, fd);
    const struct verdict verdict = judge("sync", name);
    if (verdict.first && verdict.fault == FAULT_LOSS)
        require(syscall(SYS_ftruncate, fd, lseek(fd, 0, SEEK_END) / 2) == 0, "lose pages");
    if (fails(verdict.fault))
        return -1;
    if (disk >= 0)
        remember(fd, name);
    return 0;
}

// What the programs, SQLite and HDF5 call

ssize_t write(int fd, const void *bytes, size_t size) {
    char path[PATH_MAX];
    return name_of_fd(fd, path) ? write_parts(fd, &(struct iovec){(void *)bytes, size}, 1, -1)
                                : syscall(SYS_write, fd, bytes, size);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset) {
    return write_parts(fd, &(struct iovec){(void *)bytes, size}, 1, offset);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset) {
    return pwrite(fd, bytes, size, offset);
}

ssize_t pwritev64(int fd, const struct iovec *parts, int count, off64_t offset) {
    return write_parts(fd, parts, count, offset);
}

int ftruncate(int fd, off_t size) {
    char path[PATH_MAX];
    if (fails(judge("cut", name_of_fd(fd, path)).fault))
        return -1;
    return (int)syscall(SYS_ftruncate, fd, size);
}

int ftruncate64(int fd, off64_t size) {
    return ftruncate(fd, size);
}

int fsync(int fd) {
    return sync_file(fd, SYS_fsync);
}

int fdatasync(int fd) {
    return sync_file(fd, SYS_fdatasync);
}

int mkdir(const char *path, mode_t mode) {
    const char *name = name_of_path(path);
    if (name && fnmatch("jobs/*/points*", name, 0) == 0 && fails(judge("make", name).fault))
        return -1;
    return mkdirat(AT_FDCWD, path, mode);
}

int rename(const char *from, const char *to) {
    if (fails(judge("rename", name_of_path(to)).fault))
        return -1;
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
