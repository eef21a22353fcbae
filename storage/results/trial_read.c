#include "storage/results/trial_read.h"

#include "common/clock.h"
#include "common/files.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Files are remembered by their inodes, enough for a whole sweep. Decay leaves no mark on a file,
// so a pass does not hold for long.
enum { REMEMBERED_PASSES = 1 << 14, PASS_SECONDS = 60, MOST_PROCESSOR_SECONDS = 20 };

static bool is_enabled;
static struct pass {
    ino_t inode;
    int64_t changed; // in nanoseconds
    double expires;
} passes[REMEMBERED_PASSES];

void trial_reads_enable(void) {
    is_enabled = true;
}

static _Noreturn void be_the_child(void (*read)(void *context), void *context) {
    const struct rlimit seconds = {MOST_PROCESSOR_SECONDS, MOST_PROCESSOR_SECONDS};
    // A crash here is an answer, so it leaves no core and no report.
    (void)prctl(PR_SET_DUMPABLE, 0);
    (void)setrlimit(RLIMIT_CPU, &seconds);
    close(STDERR_FILENO);
    read(context);
    _exit(0);
}

bool trial_read(const struct checked_file *file, void (*read)(void *context), void *context,
                struct error *error) {
    const struct stat *status = checked_file_status(file);
    const int64_t changed = status->st_ctim.tv_sec * 1000000000 + status->st_ctim.tv_nsec;
    struct pass *pass = &passes[status->st_ino % REMEMBERED_PASSES];
    if (!is_enabled || (pass->inode == status->st_ino && pass->changed == changed &&
                        clock_seconds() < pass->expires))
        return true;
    const pid_t child = fork();
    if (child == 0)
        be_the_child(read, context);
    int end = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &end, 0)) < 0)
        return file_error(error, "start a process to check", checked_file_path(file));
    if (end != 0)
        return stored_file_is(checked_file_path(file), "damaged", error);
    *pass = (struct pass){status->st_ino, changed, clock_seconds() + PASS_SECONDS};
    return true;
}
