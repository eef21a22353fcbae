// fdtdd-backup: copies a state folder.
#include "storage/jobs/backup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { EXIT_USAGE = 2 };

static const char usage[] = "Usage: fdtdd-backup STATE COPY\n"
                            "Copies fdtdd's state folder, even while it runs, to the new folder "
                            "COPY.\nTo restore, start fdtdd with that copy as its state folder.\n";

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--help") == 0)
        return fputs(usage, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return puts("fdtdd-backup " FDTD_VERSION) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    if (argc != 3 || argv[1][0] == '-' || argv[2][0] == '-') {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }
    umask(077);
    struct error error;
    if (back_up(argv[1], argv[2], &error))
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "fdtdd-backup: %s\n", error.message);
    return EXIT_FAILURE;
}
