"""A job's materials and objects."""

from .job_values import (
    ANY_SIGN,
    AXES,
    COMMENT,
    NOT_NEGATIVE,
    closed,
    corners,
    keyword,
    length,
    material_name,
    name,
    not_negative,
    one_of,
    per_axis,
    point,
    positive,
    variants,
)
from .limits import LIMITS
from .values import JOB_UNITS, PLAIN, Schema, array, boolean, described, exactly, number, string

DELTA_EPS = not_negative("What the pole adds to `eps` at zero frequency.", PLAIN)
DAMPING = not_negative("The width of the pole, not multiplied by 2 pi.", "Hz")

POLE = variants(
    "A term that adds to `eps`, with time as exp(+j 2 pi f t).",
    "type",
    {
        "debye": closed(
            "A relaxation: delta_eps / (1 + j 2 pi f tau).",
            {"delta_eps": DELTA_EPS, "tau": positive("The relaxation time.", "s")},
        ),
        "drude": closed(
            "Free charges: -frequency^2 / (f^2 - j f damping).",
            {"frequency": positive("The plasma frequency.", "Hz"), "damping": DAMPING},
        ),
        "lorentz": closed(
            "A resonance: delta_eps frequency^2 / (frequency^2 - f^2 + j f damping).",
            {
                "delta_eps": DELTA_EPS,
                "frequency": positive("The resonant frequency.", "Hz"),
                "damping": DAMPING,
            },
        ),
    },
)

RELATIVE: Schema = {"type": "number", "minimum": 1e-6, "maximum": 1e12}

MATERIAL = closed(
    "A material. Three numbers in place of one make a diagonal tensor.",
    {
        "eps?": per_axis(
            "The relative permittivity; with `poles`, that at infinite frequency.",
            PLAIN,
            RELATIVE,
            default=1,
        ),
        "mu?": per_axis("The relative permeability.", PLAIN, RELATIVE, default=1),
        "sigma?": per_axis("The conductivity.", "S/m", NOT_NEGATIVE, default=0),
        "sigma_m?": per_axis("The magnetic loss.", "ohm/m", NOT_NEGATIVE, default=0),
        "loss_tangent?": per_axis(
            "In place of `sigma`: the tangent at `frequency`. Elsewhere, it and `eps` follow "
            "Djordjevic and Sarkar's causal law.",
            PLAIN,
            NOT_NEGATIVE,
        ),
        "frequency?": positive("Where `eps` and `loss_tangent` hold.", "Hz"),
        "roughness?": not_negative(
            "With `sigma`: the RMS roughness of a metal's surface.", JOB_UNITS, default=0
        ),
        "poles?": array(
            "Terms that make `eps` dispersive.", POLE, maxItems=LIMITS["material_poles"]
        ),
    },
    anyOf=[
        {"not": {"anyOf": [{"required": ["loss_tangent"]}, {"required": ["frequency"]}]}},
        {"required": ["loss_tangent", "frequency"], "not": {"required": ["sigma"]}},
    ],
    dependencies={"roughness": ["sigma"]},
)

MATERIALS = described(
    "Materials by name. `vacuum` and `pec` are built in.",
    None,
    {
        "type": "object",
        "properties": {"comment": COMMENT},
        "additionalProperties": MATERIAL,
        "maxProperties": LIMITS["materials"],
    },
)

ROTATION = closed(
    "Turns the shape. An anisotropic material keeps the grid's axes.",
    {
        "axis": described(
            "The axis of the turn: a letter or a vector.",
            PLAIN,
            {"anyOf": [one_of(AXES), exactly(3, ANY_SIGN)]},
        ),
        "degrees": number("The angle, anticlockwise as seen from the axis's tip.", "degrees"),
        "about?": point("A point on the axis, by default the centre of the bounding box"),
    },
)


def upload(content: str) -> Schema:
    return string(
        f"{content}, as the id of an upload: `sha256:` and 64 hex digits. With fdtdctl or the "
        "Python package it may be a local path, which they upload.",
        minLength=1,
    )


def shape(text: str, properties: dict[str, Schema], material: str = "material") -> Schema:
    shared = {
        material: material_name("What it is made of."),
        "name?": name("What warnings call it."),
        "rotate?": ROTATION,
        "thickness?": positive(
            "The real thickness of a conducting sheet that is drawn with none, for its loss.",
            JOB_UNITS,
        ),
    }
    return closed(text, properties | shared)


OBJECT = variants(
    "A body of one material.",
    "shape",
    {
        "box": shape("A box. In metal it may be a sheet or a wire.", corners("the box")),
        "sphere": shape(
            "A sphere.",
            {"center": point("Its centre"), "radius": positive("Its radius.", JOB_UNITS)},
        ),
        "cylinder": shape(
            "A cylinder at any angle.",
            {
                "from": point("The centre of one end"),
                "to": point("The centre of the other end"),
                "radius": not_negative("Its radius. In metal, 0 makes a wire.", JOB_UNITS),
            },
        ),
        "prism": shape(
            "A polygon, drawn out along an axis.",
            {
                "axis": keyword("The axis along which it is drawn out.", AXES),
                "from": length("Where it starts on `axis`."),
                "to": length("Where it ends on `axis`. In metal it may equal `from`: a sheet."),
                "points": array(
                    "The polygon's corners on the other two axes, in x, y, z order.",
                    exactly(2, ANY_SIGN),
                    JOB_UNITS,
                    minItems=3,
                    maxItems=LIMITS["prism_points"],
                ),
            },
        ),
        "mesh": shape(
            "A surface of triangles. A vertex lands at vertex * scale + offset.",
            {
                "file": upload("An STL file"),
                "scale?": per_axis(
                    "The length of one unit of the file.", JOB_UNITS, ANY_SIGN, default=1
                ),
                "offset?": point("Where the file's origin lands", default=[0, 0, 0]),
                "open?": boolean(
                    "The triangles are a sheet of metal, and enclose nothing.", default=False
                ),
            },
        ),
        "voxels": shape(
            "An array of materials that fills a box. It makes no use of `material`.",
            {
                "file": upload("A NumPy .npy array [z][y][x] of integers"),
                "materials": array(
                    "What the values 0, 1, ... stand for. -1 is transparent.",
                    material_name("A material."),
                    minItems=1,
                    maxItems=LIMITS["materials"],
                ),
                **corners("the array"),
            },
            material="material?",
        ),
    },
)
