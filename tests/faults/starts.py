"""A fault at one call of a start that makes or upgrades the store. The next start must succeed."""

import random
import signal
from collections import Counter
from contextlib import suppress
from itertools import count, product
from pathlib import Path

from faults.power_cut import cut_power, note_as_safe
from faults.rig import Fault, Rig
from support.jobs import cavity
from support.upgrades import ADA, JOB_COUNT, copy_unfinished


def try_start(fault: Fault, number: int, released: bool, draw: random.Random) -> bool:
    """False if the start has fewer calls."""
    rig = Rig("--backend", "cpu", power_cuts=True)
    if released:
        copy_unfinished(rig.state)
        note_as_safe(rig.state, rig.folder / "disk", Path())
    rig.arm(fault, "*", number)
    with suppress(AssertionError, OSError):
        rig.start()
    struck, rig.plan.fault = bool(rig.plan.struck), Fault.NONE
    rig.stop(signal.SIGKILL)
    rig.wait_for_last_process()
    if fault == Fault.POWER:
        cut_power(rig.state, rig.folder / "disk", draw)
    with rig:
        if released:
            rig.get("/v1/jobs/1", **ADA).expect()
        assert rig.submit(cavity(10)) == (JOB_COUNT + 1 if released else 1)
    return struck


def strike_starts(seed: int) -> Counter[str]:
    draw, counts = random.Random(seed), Counter[str]()
    for fault, released in product((Fault.KILL, Fault.POWER, Fault.EIO), (False, True)):
        for number in count(1):
            try:
                if not try_start(fault, number, released, draw):
                    break
            except AssertionError as failure:
                raise AssertionError(f"{fault.name} at call {number}, {released=}") from failure
            counts[f"{fault.name} in {'an upgrade' if released else 'a first start'}"] += 1
    return counts
