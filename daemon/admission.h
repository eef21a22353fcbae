// Whether a job fits this host, and what it will cost. Any thread may call these.
#ifndef FDTD_DAEMON_ADMISSION_H
#define FDTD_DAEMON_ADMISSION_H

#include "daemon/devices.h"
#include "daemon/state_folder.h"

struct resources {
    const struct settings *settings;
    struct devices devices;
    struct state_folder folder;
};

// Plans a document and fills in a record's name, plan and warnings, with the estimates for the
// given device, or with NULL for the first that it fits. Fails as plan_create does, with
// "too_large" if it can never run here, and with "device_memory" if only another device can run it.
bool admission_plan(const struct resources *resources, const struct device *device,
                    const struct job_input *input, struct job_record *record, struct error *error);

// Fails with "disk_full" unless the disk has room now for a planned job's output.
bool admission_check_disk(const struct resources *resources, const struct job_record *record,
                          struct error *error);

#endif
