// request_describe_log of routes.h. A log describes itself; until there is one, the plan does.
#include "api/routes.h"
#include "model/plan.h"
#include "storage/records/reader.h"

static bool describe_from_log(struct request *request) {
    struct error *error = &request->error;
    char folder[PATH_MAX];
    service_job_folder(request->hub->service, request->job_id, folder);
    struct record_reader *reader = record_reader_open(folder, error);
    if (!reader)
        return false;
    const struct record_description *description;
    const enum record_status status =
        record_reader_describe(reader, RECORD_LOG_GROWING, &description, error);
    if (status == RECORD_FOUND)
        request->description = record_description_copy(description, error);
    record_reader_close(reader);
    return request->description || status == RECORD_NONE;
}

static bool describe_from_plan(struct request *request) {
    struct error *error = &request->error;
    struct plan *plan = plan_create(request->input.bytes, request->input.length, NULL, error);
    if (!plan)
        return false;
    request->description = record_description_take_json(plan_describe_log(plan), error);
    plan_destroy(plan);
    return request->description != NULL;
}

static void input_loaded(struct request *request) {
    request_defer(request, LANE_PLANS, describe_from_plan, request->described);
}

static void log_read(struct request *request) {
    if (request->description)
        request->described(request);
    else
        request_defer(request, LANE_STORE, request_load_input, input_loaded);
}

void request_describe_log(struct request *request, request_step *then) {
    request->described = then;
    request_defer(request, LANE_STREAMS, describe_from_log, log_read);
}
