"""The progress bar of a job that is waited for."""

import sys
import warnings

from ._http import Json

with warnings.catch_warnings():
    # A notebook without widgets gets a bar of text, which needs no apology.
    warnings.simplefilter("ignore")
    from tqdm.auto import tqdm


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and not a log."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


class Bar:
    def __init__(self, job_id: int, shown: bool) -> None:
        self._bar = tqdm(
            desc=f"job {job_id}",
            total=1,
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}",
            dynamic_ncols=True,
            disable=not shown,
        )

    def show(self, job: Json) -> None:
        self._bar.n = 1 if job["state"] == "succeeded" else min(job["progress"]["fraction"], 1)
        self._bar.set_postfix_str(_describe(job))

    def make_room(self) -> None:
        """For a message, which would otherwise start on the bar's line."""
        self._bar.clear()

    def close(self) -> None:
        self._bar.close()


def _describe(job: Json) -> str:
    progress, plan = job["progress"], job["plan"] or {}
    if queue := job["queue"]:
        return f"queued at position {queue['position']}: {queue['reason']['message']}"
    if job["state"] != "running":
        return str(job["state"])
    if waiting := progress.get("waiting"):
        return f"waiting: {waiting['message']}"
    parts = []
    if "points" in plan:
        parts.append(f"point {progress['point']} ({progress['point'] + 1}/{plan['points']})")
    elif progress["phase"] not in ("stepping", "results"):
        return str(progress["phase"])
    elif plan.get("runs", 1) > 1:
        parts.append(f"run {progress['run'] + 1}/{plan['runs']}")
    if progress["phase"] == "results":
        parts.append(f"computing results, {progress.get('results_fraction', 0):.0%}")
    elif rate := (job["stats"] or {}).get("cells_per_second"):
        parts.append(f"{rate / 1e9:.3g} Gcell/s")
    if progress["eta_seconds"] is not None:
        parts.append(f"{progress['eta_seconds']:.0f} s left")
    return ", ".join(parts)
