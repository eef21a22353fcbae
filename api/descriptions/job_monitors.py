"""A job's monitors."""

from typing import Any

from .job_values import (
    ANY_SIGN,
    COMPONENTS,
    POSITIVE,
    closed,
    corners,
    count,
    either,
    name,
    one_of,
    per_axis,
    point,
    series,
    variants,
)
from .limits import LIMITS
from .values import JOB_UNITS, PLAIN, Schema, array, boolean

NAME = name("The monitor's own name, without `/` or `,`.", pattern="^[^/,]+$")

FIELDS = array(
    "The components to record.",
    one_of(COMPONENTS),
    minItems=1,
    uniqueItems=True,
    default=COMPONENTS,
)

FIELD_BOX = {
    "min?": point("The low corner, by default the domain's"),
    "max?": point("The high corner, by default the domain's"),
    "stride?": per_axis(
        "Keeps the first grid line and then every stride-th.",
        PLAIN,
        {"type": "integer", "minimum": 1, "maximum": LIMITS["axis_cells"]},
        default=1,
    ),
    "components?": FIELDS,
}

BAND = {
    "frequencies?": series("The frequencies of the result.", "Hz", POSITIVE, "frequencies"),
    "wavelengths?": series(
        "In place of `frequencies`: wavelengths in vacuum.", JOB_UNITS, POSITIVE, "frequencies"
    ),
}
ONE_BAND = either("frequencies", "wavelengths")


def monitor(text: str, properties: dict[str, Schema], **rules: Any) -> Schema:
    excitation = name("The driven port whose run it records. By default, the first run.")
    return closed(text, {"name": NAME} | properties | {"excitation?": excitation}, **rules)


FAR_FIELD = monitor(
    "Directivity, gain and radar cross-section, from a box around all that radiates.",
    {
        **corners("the box"),
        **BAND,
        "theta?": series("Angles from +z.", "degrees", ANY_SIGN, "far_field_values"),
        "phi?": series("Angles from +x towards +y.", "degrees", ANY_SIGN, "far_field_values"),
        "monostatic?": boolean(
            "In place of `theta` and `phi`: look back along the plane wave.", default=False
        ),
    },
    oneOf=ONE_BAND,
    anyOf=[{"required": ["theta", "phi"]}, {"required": ["monostatic"]}],
)

MONITOR = variants(
    "What is recorded.",
    "type",
    {
        "probe": monitor(
            "The fields at a point, at every step.",
            {"at": point("Its place"), "components?": FIELDS},
        ),
        "snapshot": monitor(
            "Frames of the fields on a line, on a plane or in a volume.",
            FIELD_BOX | {"every?": count("The steps from frame to frame.", "steps", default=1)},
        ),
        "spectrum": monitor(
            "Complex amplitudes of the fields on a line, on a plane or in a volume.",
            FIELD_BOX | BAND,
            oneOf=ONE_BAND,
        ),
        "flux": monitor(
            "The power through a plane towards +axis, or out of a box.",
            corners("the plane or box") | BAND,
            oneOf=ONE_BAND,
        ),
        "far_field": FAR_FIELD,
        "s_parameters": closed(
            "The S matrix. Each port that has a waveform is driven in a run of its own.",
            {"name": NAME} | BAND,
            oneOf=ONE_BAND,
        ),
    },
)
