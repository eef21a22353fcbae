// Every limit that a user can meet, in one table. GET /v1/system shows it.
#ifndef FDTD_COMMON_LIMIT_TABLE_H
#define FDTD_COMMON_LIMIT_TABLE_H

#include <jansson.h>

// ROW(constant, key in /v1/system, value)
#define FDTD_LIMITS(ROW)                                                                           \
    ROW(LIMIT_BODY_BYTES, "body_bytes", 4 << 20)                                                   \
    ROW(LIMIT_PENDING_BODY_BYTES, "pending_body_bytes", 128 << 20)                                 \
    ROW(LIMIT_NAME_BYTES, "name_bytes", 200)                                                       \
    ROW(LIMIT_AXIS_CELLS, "axis_cells", 1000000)                                                   \
    ROW(LIMIT_CPML_LAYERS, "cpml_layers", 1000)                                                    \
    ROW(LIMIT_STEPS, "steps", 1000000000)                                                          \
    ROW(LIMIT_JOB_DEVICES, "job_devices", 64)                                                      \
    ROW(LIMIT_MATERIALS, "materials", 65536)                                                       \
    ROW(LIMIT_OBJECTS, "objects", 50000)                                                           \
    ROW(LIMIT_SOURCES, "sources", 10000)                                                           \
    ROW(LIMIT_MONITORS, "monitors", 10000)                                                         \
    ROW(LIMIT_SNAPSHOTS, "snapshots", 256)                                                         \
    ROW(LIMIT_SNAPSHOT_COORDINATES, "snapshot_coordinates", 1 << 20)                               \
    ROW(LIMIT_FILE_BYTES, "file_bytes", 1073741824)                                                \
    ROW(LIMIT_JOB_FILES, "job_files", 1000)                                                        \
    ROW(LIMIT_MESH_TRIANGLES, "mesh_triangles", 20000000)                                          \
    ROW(LIMIT_VOXELS, "voxels", 1000000000)                                                        \
    ROW(LIMIT_PRISM_POINTS, "prism_points", 100000)                                                \
    ROW(LIMIT_MATERIAL_POLES, "material_poles", 16)                                                \
    ROW(LIMIT_REFINE_REGIONS, "refine_regions", 1000)                                              \
    ROW(LIMIT_PORTS, "ports", 64)                                                                  \
    ROW(LIMIT_SOURCE_DRIVES, "source_drives", 200000000)                                           \
    ROW(LIMIT_FREQUENCIES, "frequencies", 100000)                                                  \
    ROW(LIMIT_FAR_FIELD_VALUES, "far_field_values", 50000000)                                      \
    ROW(LIMIT_FOURIER_VALUES, "fourier_values", 1000000000)                                        \
    ROW(LIMIT_SWEEP_POINTS, "sweep_points", 10000)                                                 \
    ROW(LIMIT_SWEPT_KEYS, "swept_keys", 8)                                                         \
    ROW(LIMIT_SWEEP_BYTES, "sweep_bytes", 64 << 20)                                                \
    ROW(LIMIT_SWEEP_CHECK_SECONDS, "sweep_check_seconds", 20)                                      \
    ROW(LIMIT_WARNINGS, "warnings", 100)                                                           \
    ROW(LIMIT_QUEUED_JOBS, "queued_jobs", 10000)                                                   \
    ROW(LIMIT_PRIORITY, "priority", 100)                                                           \
    ROW(LIMIT_IDEMPOTENCY_KEY_BYTES, "idempotency_key_bytes", 255)                                 \
    ROW(LIMIT_OWNER_TOKENS, "owner_tokens", 100)                                                   \
    ROW(LIMIT_JOB_CRASHES, "job_crashes", 3)                                                       \
    ROW(LIMIT_JOB_KILLS, "job_kills", 10)                                                          \
    ROW(LIMIT_JOB_ATTEMPTS, "job_attempts", 30)                                                    \
    ROW(LIMIT_SHARED_OUTAGES, "shared_outages", 3)                                                 \
    ROW(LIMIT_DISK_RESERVE_BYTES, "disk_reserve_bytes", 64 << 20)                                  \
    ROW(LIMIT_IDLE_SECONDS, "idle_connection_seconds", 300)                                        \
    ROW(LIMIT_CONNECTIONS, "connections", 512)                                                     \
    ROW(LIMIT_REQUESTS, "requests", 384)                                                           \
    ROW(LIMIT_STREAMS, "streams", 256)                                                             \
    ROW(LIMIT_STREAM_MEMORY_BYTES, "stream_memory_bytes", 80 << 20)                                \
    ROW(LIMIT_OWNER_RESERVE, "owner_reserve", 8)                                                   \
    ROW(LIMIT_WAIT_SECONDS, "wait_seconds", 3600)                                                  \
    ROW(LIMIT_LIST_JOBS, "list_jobs", 1000)                                                        \
    ROW(LIMIT_CHECKED_AHEAD_BYTES, "checked_ahead_bytes", 256 << 20)                               \
    ROW(LIMIT_PICTURE_PIXELS, "picture_pixels", 2400)                                              \
    ROW(LIMIT_PICTURE_VALUES, "picture_values", 200000000)                                         \
    ROW(LIMIT_PREVIEW_MESH_BYTES, "preview_mesh_bytes", 256 << 20)                                 \
    ROW(LIMIT_OWNER_PREVIEWS, "owner_previews", 16)                                                \
    ROW(LIMIT_OWNER_PICTURES, "owner_pictures", 16)                                                \
    ROW(LIMIT_TEXT_RESULT_VALUES, "text_result_values", 20000000)

#define LIMIT_CONSTANT(constant, key, value) constant = (value),
enum limit { FDTD_LIMITS(LIMIT_CONSTANT) };
#undef LIMIT_CONSTANT

json_t *limits_to_json(void);

#endif
