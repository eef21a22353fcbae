"""The daemon's limits and what each bounds, by their keys in /v1/system."""

import re
from pathlib import Path

TABLE = Path(__file__).parents[2] / "common/limit_table.h"

LIMITS = {
    key: int(value) << int(shift or 0)
    for key, value, shift in re.findall(
        r'ROW\(\w+, "(\w+)", (\d+)(?: << (\d+))?\)', TABLE.read_text()
    )
}

MEANINGS = {
    "body_bytes": "A request's body, unless it is an upload.",
    "pending_body_bytes": "What the bodies of all requests under way hold in memory.",
    "name_bytes": "A name, in UTF-8.",
    "axis_cells": "The cells along one axis.",
    "cpml_layers": "The layers of one face.",
    "steps": "The time steps of a run.",
    "job_devices": "The devices that one grid is split across.",
    "materials": "A job's materials.",
    "objects": "A job's objects.",
    "sources": "A job's sources.",
    "monitors": "A job's monitors.",
    "snapshots": "A job's snapshots.",
    "snapshot_coordinates": "The coordinates along the axes of all of a job's snapshots.",
    "file_bytes": "An upload.",
    "job_files": "The uploads that a job names.",
    "mesh_triangles": "The triangles of all of a job's meshes.",
    "voxels": "The values of a voxel array.",
    "prism_points": "The corners of a prism's polygon.",
    "material_poles": "A material's poles.",
    "refine_regions": "The regions that an auto grid refines.",
    "ports": "A job's ports.",
    "source_drives": "The field samples that a job's sources drive.",
    "frequencies": "A monitor's frequencies.",
    "far_field_values": "Directions times frequencies, of all of a job's far fields.",
    "fourier_values": "Points times frequencies, of all of a job's monitors.",
    "sweep_points": "A sweep's points.",
    "swept_keys": "The places that a sweep sets.",
    "sweep_bytes": "The documents of all of a sweep's points.",
    "sweep_check_seconds": "The time that checking a sweep's points may take.",
    "warnings": "The warnings that a job keeps.",
    "queued_jobs": "The jobs that are queued or paused. One owner may have half of them.",
    "priority": "The size of a priority, of either sign.",
    "idempotency_key_bytes": "An Idempotency-Key.",
    "owner_tokens": "One owner's tokens.",
    "job_crashes": "How often a job's worker may crash or hang before the job fails.",
    "job_kills": "How often a job's worker may be killed with no progress between.",
    "job_attempts": "How often a job may be cut off in any way before it fails.",
    "shared_outages": "How often the daemon may go down under a job before that runs alone.",
    "disk_reserve_bytes": "The room on the disk that no output may take.",
    "idle_connection_seconds": "The time for which a client may neither send nor read.",
    "connections": "The connections to one listening socket.",
    "requests": "The requests under way on one listening socket.",
    "streams": "The streams and waits under way.",
    "stream_memory_bytes": "The memory that all streams share.",
    "owner_reserve": "The streams and requests that each owner still gets past those limits.",
    "wait_seconds": "The longest `wait`.",
    "list_jobs": "The jobs on one page.",
    "checked_ahead_bytes": "How much of a result is checked for damage before its answer begins.",
    "picture_pixels": "A picture's width or height.",
    "picture_values": "The values that are read to draw one result.",
    "preview_mesh_bytes": "The meshes that one preview reads.",
    "owner_previews": "The previews that one caller has waiting.",
    "owner_pictures": "The pictures of results that one caller has under way.",
    "text_result_values": "The numbers in a result as JSON, CSV or Touchstone.",
}
