"""A job's sources and their waveforms."""

from typing import Any

from .job_values import (
    ANY_SIGN,
    AXES,
    COMPONENTS,
    closed,
    corners,
    keyword,
    name,
    not_negative,
    one_of,
    point,
    positive,
    variants,
)
from .values import PLAIN, Schema, array, described, exactly, number

WAVEFORM = variants(
    "How the source varies in time. A port without one is a load.",
    "type",
    {
        "ricker": closed(
            "A wide pulse with no mean.", {"frequency": positive("Its spectrum's peak.", "Hz")}
        ),
        "gaussian": closed(
            "exp(-((t - 4 width) / width)^2). As a current, it leaves charge behind.",
            {"width": positive("The time in which it falls from its peak to 1/e.", "s")},
        ),
        "pulse": closed(
            "A pulse that covers a band: the best for spectra.",
            {
                "fmin": not_negative("The band's low end, where it is 20 dB down.", "Hz"),
                "fmax": positive("The band's high end, where it is 20 dB down.", "Hz"),
            },
        ),
        "sine": closed(
            "A sine that rises over three periods, and never ends.",
            {"frequency": positive("Its frequency.", "Hz")},
        ),
        "samples": closed(
            "A spline through your own values. It is zero after the last.",
            {
                "dt": positive("The time between the values.", "s"),
                "values": array("The values, the first at t = 0.", ANY_SIGN, PLAIN, minItems=2),
            },
        ),
    },
)

COMPONENT = keyword("The moment's axis, and whether it is electric or magnetic.", COMPONENTS)
MOMENT = number(
    "The current moment: electric or magnetic, and per metre of each invariant axis.",
    "A m or V m",
    default=1,
)


def source(text: str, properties: dict[str, Schema], **rules: Any) -> Schema:
    shared = {"waveform": WAVEFORM, "name?": name("A name for the source.")}
    return closed(text, properties | shared, **rules)


PLANE_WAVE = source(
    "A plane wave that fills a box. Outside the box is only the scattered field.",
    {
        **corners("the box"),
        "direction?": described(
            "The direction of travel, of any length. Or give `theta` and `phi`.",
            PLAIN,
            exactly(3, ANY_SIGN),
        ),
        "theta?": number("Where the wave comes from: the angle from +z.", "degrees"),
        "phi?": number("Where the wave comes from: the angle from +x towards +y.", "degrees"),
        "polarization": described(
            "The direction of E: a vector of any length, or the unit vector of an angle.",
            PLAIN,
            {"anyOf": [one_of(["theta", "phi"]), exactly(3, ANY_SIGN)]},
        ),
        "amplitude?": number("E at the corner that the wave meets first.", "V/m", default=1),
    },
    oneOf=[{"required": ["direction"]}, {"required": ["theta", "phi"]}],
)

PORT = closed(
    "A voltage source behind a resistance, across the gap between two conductors.",
    {
        "name": name("The port's own name.", minLength=1),
        **corners("the gap"),
        "axis": keyword("The axis across the gap. The `max` end is positive.", AXES),
        "impedance?": positive("The resistance, and the reference of S.", "ohm", default=50),
        "amplitude?": number("The open-circuit voltage. It needs a `waveform`.", "V", default=1),
        "waveform?": WAVEFORM,
    },
)

SOURCE = variants(
    "What excites the fields: `amplitude` times the `waveform`.",
    "type",
    {
        "dipole": source(
            "A current moment at a point.",
            {"at": point("Its place"), "component": COMPONENT, "amplitude?": MOMENT},
        ),
        "current": source(
            "A current moment, spread evenly over a line, a sheet or a box.",
            {**corners("the current"), "component": COMPONENT, "amplitude?": MOMENT},
        ),
        "plane_wave": PLANE_WAVE,
        "port": PORT,
    },
)
