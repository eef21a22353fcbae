#include "storage/results/source.h"

void result_unknown_monitor(struct error *error, const char *name) {
    json_t *text = json_string(name); // NULL unless it is UTF-8, which an error must be
    error_format(
        error, "unknown_monitor", "",
        "the job has no data of a monitor named \"%s\"; its results route lists the names. "
        "Only probes and snapshots are streamed, or have data before the job has succeeded",
        text ? name : "?");
    json_decref(text);
}
