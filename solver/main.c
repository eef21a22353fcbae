// fdtd-worker: runs the daemon's jobs on one device. protocol.h describes its use.
#include "common/error_json.h"
#include "common/log.h"
#include "solver/job_runner.h"
#include "solver/messenger.h"
#include "solver/protocol.h"
#include "tuning/choices.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 4096, FIRST_CHOICE = 256 };

static const char usage[] =
    "usage: fdtd-worker --list-devices\n"
    "       fdtd-worker --device ID [--state DIR] [--threads N] [--CHOICE VALUE]...\n"
    "The choices are those that fdtdd --help lists for the tuner, such as --engine.\n"
    "fdtdd starts this program, and speaks JSON lines to it on stdin and stdout.\n";

struct arguments {
    bool help, version, list_devices;
    const char *device, *state;
    struct engine_options forced;
};

static bool parse_threads(const char *text, int *threads) {
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > MAX_THREADS) {
        log_error("--threads takes a number from 1 to %d, not '%s'", MAX_THREADS, text);
        return false;
    }
    *threads = (int)number;
    return true;
}

static bool parse_choice(int choice, const char *text, struct engine_options *forced) {
    struct error error;
    if (choice_read(forced, choice, text, &error))
        return true;
    log_error("%s", error.message);
    return false;
}

static bool parse_arguments(int argc, char **argv, struct arguments *arguments) {
    enum { OWN_OPTIONS = 6 };
    struct option options[OWN_OPTIONS + CHOICE_COUNT + 1] = {
        {"help", no_argument, NULL, 'h'},         {"version", no_argument, NULL, 'v'},
        {"list-devices", no_argument, NULL, 'l'}, {"device", required_argument, NULL, 'd'},
        {"state", required_argument, NULL, 's'},  {"threads", required_argument, NULL, 't'},
    };
    for (int choice = 0; choice < CHOICE_COUNT; choice++)
        options[OWN_OPTIONS + choice] =
            (struct option){choice_name(choice), required_argument, NULL, FIRST_CHOICE + choice};
    bool ok = true;
    for (int option; ok && (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            arguments->help = true;
        else if (option == 'v')
            arguments->version = true;
        else if (option == 'l')
            arguments->list_devices = true;
        else if (option == 'd')
            arguments->device = optarg;
        else if (option == 's')
            arguments->state = optarg;
        else if (option == 't')
            ok = parse_threads(optarg, &arguments->forced.cpu_threads);
        else
            ok = option >= FIRST_CHOICE &&
                 parse_choice(option - FIRST_CHOICE, optarg, &arguments->forced);
    }
    return ok && optind == argc &&
           (arguments->help || arguments->version || arguments->list_devices || arguments->device);
}

// Idle OpenMP threads spin for milliseconds by default, which starves other work on a shared
// machine. This many turns still bridge the gaps within a step. The library reads the setting
// before main, hence the fresh start.
static void shorten_openmp_spinning(char **argv) {
    if (getenv("GOMP_SPINCOUNT") || getenv("OMP_WAIT_POLICY"))
        return;
    char program[PATH_MAX];
    if (setenv("GOMP_SPINCOUNT", "4000", 1) == 0 && realpath("/proc/self/exe", program))
        execv(program, argv);
    log_warning("cannot shorten OpenMP's spinning: %s", strerror(errno));
}

// Takes stdout for the protocol, and sends whatever a library prints there to stderr.
static FILE *claim_stdout(void) {
    FILE *out = fdopen(dup(STDOUT_FILENO), "w");
    if (!out || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        log_error("cannot take over stdout: %s", strerror(errno));
        exit(EXIT_FAILURE);
    }
    return out;
}

static int serve(const struct arguments *arguments, FILE *out) {
    // Ctrl-C reaches the whole process group, but it is for the daemon to stop its workers. A
    // file-size limit and a closed pipe are to be errors, not deaths.
    (void)signal(SIGINT, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);

    struct winners winners;
    winners_init(&winners, arguments->state);
    struct device device;
    struct error error;
    if (!device_open(&device, arguments->device, &arguments->forced, &winners, &error) ||
        !inbox_start(&error)) {
        send_message(out, json_pack("{s:s, s:i, s:o}", "type", "unavailable", "version",
                                    WORKER_PROTOCOL_VERSION, "error", error_to_json(&error)));
        return EXIT_FAILURE;
    }
    send_message(out, json_pack("{s:s, s:i, s:s}", "type", "ready", "version",
                                WORKER_PROTOCOL_VERSION, "device", device.id));
    for (const struct order *order; (order = inbox_next_order());) {
        if (!run_job(&device, order, out))
            _exit(EXIT_FAILURE); // CUDA's exit handlers can hang after a fault
        winners_save(&winners);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    struct arguments arguments = {0};
    if (!parse_arguments(argc, argv, &arguments)) {
        (void)fputs(usage, stderr);
        return EXIT_BAD_USE;
    }
    if (arguments.help || arguments.version)
        return fputs(arguments.help ? usage : WORKER_PROGRAM " " FDTD_VERSION "\n", stdout) == EOF;
    json_object_seed(0);
    if (arguments.list_devices) {
        send_message(claim_stdout(), devices_to_json());
        return EXIT_SUCCESS;
    }
    shorten_openmp_spinning(argv);
    return serve(&arguments, claim_stdout());
}
