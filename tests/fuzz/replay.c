// Runs a target without libFuzzer, on its seeds and on the inputs of faults that were mended.
// Usage: replay TARGET SEED_FOLDER MENDED_FOLDER. Each folder has a subfolder for the target.
#include "tests/fuzz/harness.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static bool replay_file(const struct target *target, const char *path) {
    (void)fprintf(stderr, "%s\n", path);
    size_t size;
    char *bytes = read_whole_file(path, &size);
    const bool sound = target->run(bytes, size);
    free(bytes);
    return sound;
}

// Gives how many inputs there were.
static size_t replay_folder(const struct target *target, const char *folder, bool all_sound) {
    glob_t found = {0};
    char pattern[PATH_MAX];
    require(snprintf(pattern, sizeof pattern, "%s/%s/*", folder, target->name) < PATH_MAX);
    const int status = glob(pattern, 0, NULL, &found);
    require(status == 0 || status == GLOB_NOMATCH);
    const size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        require(replay_file(target, found.gl_pathv[i]) || !all_sound);
    globfree(&found);
    return count;
}

int main(int count, char **arguments) {
    require(count == 4);
    const struct target *target = target_named(arguments[1]);
    // A seed that is refused has fallen behind its format, and leads the fuzzer nowhere.
    require(replay_folder(target, arguments[2], true) > 0);
    replay_folder(target, arguments[3], false);
    return EXIT_SUCCESS;
}
