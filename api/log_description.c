// request_describe_log of routes.h. A log describes itself; until there is one, the store has
// what was planned at submission. A sweep has no log of its own, and gets that of point 0 as
// planned.
#include "api/routes.h"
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

static bool load_planned(struct request *request) {
    request->stored_input =
        store_log_description(service_store(request->hub->service), request->job_id,
                              &request->input.length, &request->error);
    return request->stored_input != NULL;
}

static bool parse_planned(struct request *request) {
    request->description = record_description_take_json(
        json_loadb(request->stored_input, request->input.length, 0, NULL), &request->error);
    return request->description != NULL;
}

static void planned_loaded(struct request *request) {
    request_defer(request, LANE_STREAMS, parse_planned, request->described);
}

static void log_read(struct request *request) {
    if (request->description)
        request->described(request);
    else
        request_defer(request, LANE_STORE, load_planned, planned_loaded);
}

void request_describe_log(struct request *request, request_step *then) {
    request->described = then;
    request_defer(request, LANE_STREAMS, describe_from_log, log_read);
}
