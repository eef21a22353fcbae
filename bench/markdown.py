"""Prints Markdown tables a row at a time, so that an interrupted run keeps what it has."""


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def digits(value: float) -> str:
    """Three significant digits, with no exponent for large numbers."""
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"
