from collections.abc import Iterator
from pathlib import Path

import pytest
from support.worker import Worker


@pytest.fixture
def worker(tmp_path: Path) -> Iterator[Worker]:
    running = Worker(tmp_path)
    yield running
    running.close()
