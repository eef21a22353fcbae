"""What checkpoints cost, when they come as often as the daemon allows."""

from documents import box, with_steps
from markdown import print_head, print_row
from measuring import measure, steps_lasting
from session import Session, describe, is_card

# Cells along each axis, and for how many seconds the job steps.
ON_A_CARD = [(250, 45), (512, 330)]
ON_A_CPU = [(100, 30), (200, 60)]


def make(session: Session) -> None:
    with session.daemon("--checkpoint-seconds", "0") as server:
        print(describe(server))
        print_head("cells", "stepping s", "checkpoints", "s each", "share of the stepping")
        for cells, seconds in ON_A_CARD if is_card(server) else ON_A_CPU:
            document = box([cells] * 3, 1200)
            long = with_steps(document, steps_lasting(server, document, seconds))
            run = measure(server, session.sized(long))
            count, cost = run.stats["checkpoints"], run.stats["checkpoint_seconds"]
            print_row(
                run.shape,
                f"{run.stepping_seconds:.1f}",
                count,
                f"{cost / count:.3f}" if count else "",
                f"{cost / run.stepping_seconds:.2%}",
            )
