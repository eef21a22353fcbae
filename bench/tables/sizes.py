"""Cost against size in both precisions, up to about the largest cube that fits."""

from bisect import bisect_left

from connection import DaemonError, Server
from documents import Document, box, with_run, with_steps
from markdown import digits, print_head, print_row
from measuring import measure, plan_of, steps_lasting
from session import Session, describe

SIDES = [64, 96, 128, 192, 256, 384, 512, 768]
PRECISIONS = {"single": "float32", "double": "float64"}
COLUMNS = ["engine", "Gcell/s", "ms/step", "set-up s", "GB"]
STEPPING_SECONDS = 0.1


def cube(side: int, precision: str) -> Document:
    return with_run(box([side] * 3, 96), precision=precision)


def largest_side(server: Server, precision: str, bound: int) -> int:
    """With a margin, since the daemon admits by an estimate."""

    def too_large(side: int) -> bool:
        try:
            plan_of(server, cube(side, precision))
        except DaemonError as error:
            if "too_large" not in str(error):
                raise
            return True
        return False

    return int(0.98 * bisect_left(range(bound), True, lo=SIDES[0], key=too_large))


def cost(session: Session, server: Server, document: Document) -> list[str]:
    with session.attempt(f"{document['name']} in {document['run']['precision']} precision"):
        steps = steps_lasting(server, document, STEPPING_SECONDS)
        run = measure(server, session.sized(with_steps(document, steps)))
        return [
            run.stats["engine"],
            digits(run.rate),
            digits(1e3 * run.stepping_seconds / run.stats["steps"]),
            f"{run.stats['setup_seconds']:.2f}",
            digits(run.stats["memory_bytes"] / 1e9),
        ]
    return ["failed"] * len(COLUMNS)


def make(session: Session) -> None:
    with session.daemon() as server:
        print(describe(server))
        largest = {p: largest_side(server, p, 100 if session.small else 8192) for p in PRECISIONS}
        print_head(
            "cells", *(f"{name} {title}" for name in PRECISIONS.values() for title in COLUMNS)
        )
        for side in sorted(
            {*(side for side in SIDES if side < largest["single"]), *largest.values()}
        ):
            row = [f"{side}^3"]
            for precision in PRECISIONS:
                fits = side <= largest[precision]
                row += (
                    cost(session, server, cube(side, precision)) if fits else ["-"] * len(COLUMNS)
                )
            print_row(*row)
