"""The daemon's limits, by their keys in /v1/system."""

import re
from pathlib import Path

TABLE = Path(__file__).parents[2] / "common/limit_table.h"

LIMITS = {
    key: int(value) << int(shift or 0)
    for key, value, shift in re.findall(
        r'ROW\(\w+, "(\w+)", (\d+)(?: << (\d+))?\)', TABLE.read_text()
    )
}
