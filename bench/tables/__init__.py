"""The tables of docs/performance.md. Each module has `make(session)`, which prints its table."""
