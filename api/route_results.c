// GET /v1/jobs/ID/results and /results/MONITOR. formats/results.h makes the bodies.
#include "api/formats/results.h"
#include "api/query.h"
#include "api/routes.h"

#include <stdlib.h>

struct options {
    const char *point;
    struct results_query query;
};

static struct results_job results_job_of(const struct request *request, char folder[PATH_MAX]) {
    const struct options *options = request->extra;
    service_job_folder(request->hub->service, request->job_id, folder);
    const enum record_log_state state = request->job.state == JOB_SUCCEEDED ? RECORD_LOG_SEALED
                                        : request->job.ended                ? RECORD_LOG_STOPPED
                                                                            : RECORD_LOG_GROWING;
    return (struct results_job){folder, state, request->description, request->job.parts[JOB_PLAN],
                                options->point};
}

static void prepare(struct request *request, request_step *then) {
    struct options *options = request_extra(request, sizeof *options, free);
    if (!options)
        return;
    *options = (struct options){.point = query_text(request, "point"),
                                .query = {.format = query_text(request, "format"),
                                          .from = query_text(request, "from"),
                                          .to = query_text(request, "to"),
                                          .components = query_text(request, "components")}};
    // A job that has succeeded has its result file, which describes itself.
    if (request->job.state == JOB_SUCCEEDED)
        then(request);
    else
        request_describe_log(request, then);
}

static bool make_list(struct request *request) {
    char folder[PATH_MAX];
    const struct results_job job = results_job_of(request, folder);
    request->answer = results_list(&job, &request->error);
    return request->answer != NULL;
}

static void order_list(struct request *request) {
    request_defer(request, LANE_FILES, make_list, respond_long_answer);
}

void list_results(struct request *request) {
    prepare(request, order_list);
}

static bool open_producer(struct request *request) {
    const struct options *options = request->extra;
    char folder[PATH_MAX];
    const struct results_job job = results_job_of(request, folder);
    request->pump = (struct pump){
        .producer = results_open(&job, request->tail, &options->query, &request->error),
        .lane = LANE_FILES};
    return request->pump.producer != NULL;
}

static void order_result(struct request *request) {
    request_defer(request, LANE_FILES, open_producer, respond_pumped);
}

void get_result(struct request *request) {
    prepare(request, order_result);
}
