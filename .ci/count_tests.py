"""Adds up JUnit reports. Fails if a test failed, a report is missing or nothing ran."""

import sys
from pathlib import Path
from xml.etree import ElementTree


def main(reports: list[Path]) -> int:
    passed = failed = 0
    for report in reports:
        if not report.exists():
            print(f"{report} is missing: its tests did not finish")
            failed += 1
            continue
        for case in ElementTree.parse(report).iter("testcase"):
            outcomes = {child.tag for child in case}
            if outcomes & {"failure", "error"}:
                failed += 1
            elif "skipped" not in outcomes:
                passed += 1
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]))
