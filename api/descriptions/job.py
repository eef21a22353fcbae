"""The job's JSON Schema.

It holds what one value or one object shows. Whether the parts fit together is left to the parser.
It has no "$ref", so that it is easy to walk.
"""

from .job_monitors import MONITOR
from .job_objects import MATERIALS, OBJECT
from .job_sources import SOURCE
from .job_values import (
    ANY_SIGN,
    AXES,
    COMMENT,
    NOT_NEGATIVE,
    POSITIVE,
    closed,
    corners,
    count,
    either,
    keyword,
    material_name,
    name,
    one_of,
    per_axis,
    point,
    positive,
    series,
)
from .limits import LIMITS
from .values import JOB_UNITS, PLAIN, Schema, array, described, exactly, integer, number, string

REGION = closed(
    "A region with finer cells.",
    corners("the region") | {"cell": per_axis("The widest cell in it.", JOB_UNITS, POSITIVE)},
)

AUTO = closed(
    "Chooses graded lines for each axis that has none. `{}` takes the defaults.",
    {
        "cells_per_wavelength?": number(
            "The resolution in each material. Details shrink in step with it.",
            PLAIN,
            minimum=2,
            maximum=10000,
            default=20,
        ),
        "max_ratio?": number(
            "The most by which neighbouring cells differ. By default 1.3, and less above 20 cells "
            "a wavelength.",
            PLAIN,
            minimum=1.01,
            maximum=4,
        ),
        "refine?": array("Regions with finer cells.", REGION, maxItems=LIMITS["refine_regions"]),
    },
)

LINES = {
    f"{axis}?": array(
        f"The grid lines along {axis}, rising from face to face.",
        ANY_SIGN,
        JOB_UNITS,
        minItems=2,
        maxItems=LIMITS["axis_cells"] + 1,
    )
    for axis in AXES
}

GRID = closed(
    "The domain and its cells. It needs `size` and one of `cell` and `auto`, or three `lines`.",
    {
        "size?": described(
            "The domain's extent, as [x, y, z]. A 0 makes that axis invariant.",
            JOB_UNITS,
            exactly(3, NOT_NEGATIVE),
        ),
        "origin?": point("The domain's low corner", default=[0, 0, 0]),
        "cell?": per_axis("The cells' size; with `auto`, an upper bound.", JOB_UNITS, POSITIVE),
        "lines?": closed("Gives an axis its own grid lines.", LINES),
        "auto?": AUTO,
    },
    anyOf=[*({"required": ["size", key]} for key in ("cell", "auto")), {"required": ["lines"]}],
)

FACE_TYPES = ["cpml", "pec", "pmc", "periodic"]
FACE_OBJECT = closed(
    "A face, with the thickness of its absorber.",
    {
        "type?": keyword("An open face, a wall, or one that repeats.", FACE_TYPES, default="cpml"),
        "layers?": count(
            "The cells of a `cpml`, outside the domain. By default, as many as the model needs.",
            "cpml_layers",
        ),
    },
)
FACE = [one_of(FACE_TYPES), FACE_OBJECT]

FACE_NAMES = {"default": "Every face that no other key names."} | {
    axis + side: f"{faces} along {axis}."
    for axis in AXES
    for side, faces in {"": "Both faces", "-": "The low face", "+": "The high face"}.items()
}
FACES = closed(
    "The faces, set apart. The most specific key wins.",
    {f"{key}?": described(text, None, {"anyOf": FACE}) for key, text in FACE_NAMES.items()},
)

BOUNDARY = described(
    "What lies at the domain's faces: `cpml` is open, `pec` an electric and `pmc` a magnetic wall, "
    "and `periodic` repeats. One value for all six, or an object by face.",
    None,
    {"anyOf": [*FACE, FACES], "default": "cpml"},
)

RUN = closed(
    "How long the job runs, and how. It needs `duration` or `steps`.",
    {
        "duration?": positive("The simulated time.", "s"),
        "steps?": count("In place of `duration`: the number of time steps.", "steps"),
        "decay?": positive(
            "Stop earlier, once the sources have ended and the energy has fallen to this share of "
            "its peak.",
            PLAIN,
            exclusiveMaximum=1,
        ),
        "courant?": positive(
            "The time step as a share of the stability limit.", PLAIN, maximum=1, default=0.99
        ),
        "precision?": keyword(
            "The fields' floating point.", ["single", "double"], default="single"
        ),
        "devices?": integer(
            "How many devices the grid is split across. By default, the fewest that hold it.",
            minimum=1,
            maximum=64,
        ),
    },
    oneOf=either("duration", "steps"),
)

SWEPT_VALUES = series(
    "The values that this place takes: numbers, names, or whole lists and objects.",
    "that of the swept key",
    {},
    "sweep_points",
)
SWEEP_GROUP = described(
    "JSON Pointers into the job, such as `/sources/0/at/0`, whose values advance together.",
    None,
    {
        "type": "object",
        "properties": {"comment": COMMENT},
        "patternProperties": {"^/": SWEPT_VALUES},
        "additionalProperties": False,
        "minProperties": 1,
    },
)
SWEEP = described(
    "Makes one job of many points. A list makes every combination, the last changing fastest.",
    None,
    {
        "anyOf": [
            SWEEP_GROUP,
            {
                "type": "array",
                "items": SWEEP_GROUP,
                "minItems": 1,
                "maxItems": LIMITS["swept_keys"],
            },
        ]
    },
)

JOB = closed(
    "One simulation. Lengths are in `units`, and everything else is SI.",
    {
        "$schema?": string("Where an editor finds this schema. It is ignored."),
        "name?": name("What lists of jobs call it."),
        "units?": keyword(
            "The unit of every length in the job.",
            ["m", "cm", "mm", "um", "\u00b5m", "\u03bcm", "nm", "in", "mil"],
            default="m",
        ),
        "grid": GRID,
        "boundary?": BOUNDARY,
        "run": RUN,
        "materials?": MATERIALS,
        "background?": material_name("What fills the domain.", default="vacuum"),
        "objects?": array(
            "The geometry. Where objects overlap, the later one wins.",
            OBJECT,
            maxItems=LIMITS["objects"],
        ),
        "sources?": array("What excites the fields.", SOURCE, maxItems=LIMITS["sources"]),
        "monitors?": array("What is recorded.", MONITOR, maxItems=LIMITS["monitors"]),
        "sweep?": SWEEP,
    },
)


def job_schema(version: str) -> Schema:
    dialect = "http://json-schema.org/draft-07/schema#"
    return {"$schema": dialect, "title": f"A job for fdtdd {version}"} | JOB
