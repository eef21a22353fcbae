#include "solver/results/collector.h"
#include "solver/results/saved_result.h"
#include "solver/results/trust.h"

#include <stdlib.h>

static const struct kind {
    const char *name;
    const struct monitor_type *type;
    collector *collect;
} kinds[] = {
    {"spectrum", &spectrum_monitor, collect_spectrum},
    {"flux", &flux_monitor, collect_flux},
    {"far_field", &far_field_monitor, collect_far_field},
    {"s_parameters", &s_parameters_monitor, collect_s_parameters},
};

struct results {
    const struct job *job;
    int64_t disk_bytes;         // as planned, so no result is larger
    struct result **of_monitor; // NULL until a monitor has one
    json_t *texts;              // owns the names in results that were restored
};

struct results *results_create(const struct plan *plan, struct error *error) {
    struct results *results = calloc(1, sizeof *results);
    if (results) {
        results->job = &plan->job;
        results->disk_bytes = plan->disk_bytes;
        results->of_monitor =
            (struct result **)calloc((size_t)plan->job.monitor_count + 1, sizeof(struct result *));
        results->texts = json_array();
        if (results->of_monitor && results->texts)
            return results;
        free((void *)results->of_monitor);
        json_decref(results->texts);
    }
    free(results);
    (void)error_no_memory(error);
    return NULL;
}

static void free_result(struct result *result) {
    for (int d = 0; d < result->dimension_count; d++) {
        free((void *)result->dimensions[d].values);
        free((void *)result->dimensions[d].labels);
    }
    for (int a = 0; a < result->array_count; a++)
        free((void *)result->arrays[a].values);
    json_decref(result->attributes);
    free(result);
}

void results_destroy(struct results *results) {
    if (!results)
        return;
    for (int64_t i = 0; i < results->job->monitor_count; i++)
        if (results->of_monitor[i])
            free_result(results->of_monitor[i]);
    free((void *)results->of_monitor);
    json_decref(results->texts);
    free(results);
}

// NULL for a monitor whose results are in the log.
static const struct kind *kind_of(const struct monitor *monitor) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].type == monitor->type)
            return &kinds[i];
    return NULL;
}

// NULL if memory is short.
static struct result *create_result(const struct monitor *monitor, const struct kind *kind) {
    struct result *result = malloc(sizeof *result);
    if (result)
        *result = (struct result){.name = monitor->name, .type = kind->name};
    return result;
}

static bool begin_result(struct collection *collection, const struct kind *kind) {
    const struct series *frequencies = &collection->monitor->frequencies;
    collection->result = create_result(collection->monitor, kind);
    if (!collection->result)
        return error_no_memory(collection->error);
    double *hertz = collect_dimension(collection, "frequency", "Hz", frequencies->count);
    for (int64_t f = 0; hertz && f < frequencies->count; f++)
        hertz[f] = series_at(frequencies, f);
    return hertz != NULL;
}

bool results_collect(struct results *results, const struct finished_run *run, struct error *error) {
    for (int64_t i = 0; i < results->job->monitor_count; i++) {
        const struct monitor *monitor = &results->job->monitors[i];
        const struct kind *kind = kind_of(monitor);
        if (!kind || !monitor_records(monitor, run->number))
            continue;
        struct collection collection = {monitor, run, results->of_monitor[i], error};
        if (collection.result && (run->number == 0 || !monitor->type->every_run))
            return error_set(error, "bad_checkpoint", "it has a result ahead of its run");
        const bool begun = collection.result || begin_result(&collection, kind);
        results->of_monitor[i] = collection.result;
        if (!begun || !collect_heartbeat(&collection) || !kind->collect(&collection))
            return false;
    }
    judge_run(run);
    return true;
}

void results_archive(struct results *results, struct archive *archive) {
    for (int64_t i = 0; i < results->job->monitor_count; i++) {
        const struct monitor *monitor = &results->job->monitors[i];
        const struct kind *kind = kind_of(monitor);
        if (!kind)
            continue;
        uint8_t present = results->of_monitor[i] != NULL;
        ARCHIVE(archive, present);
        if (!present || archive->failed)
            continue;
        if (!results->of_monitor[i] && !(results->of_monitor[i] = create_result(monitor, kind)))
            archive_fail_for_memory(archive);
        else
            archive_result(results->of_monitor[i], results->texts, results->disk_bytes, archive);
    }
}

bool results_export(const struct results *results, struct result_writer *writer,
                    struct error *error) {
    for (int64_t i = 0; i < results->job->monitor_count; i++)
        if (results->of_monitor[i] && !result_writer_add(writer, results->of_monitor[i], error))
            return false;
    return true;
}
