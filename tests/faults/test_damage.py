"""A seeded sample of the damage at rest of ./dev faults."""

from faults.damage import harm_stored_files


def test_each_harm_to_each_kind_of_file():
    counts = harm_stored_files(seed=1, rounds=1)
    assert counts["refused"] and counts["right"] and counts["ended with an error"]
