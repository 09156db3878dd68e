"""usage: count_tests.py FOLDER STAGE=STATUS...

Sums FOLDER/STAGE/junit.xml into one line. A stage that failed, or ran nothing, counts as at least one failure.
"""
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    children = {child.tag for child in case}
    if children & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in children else "passed"


def count(report: Path, status: int) -> Counter[str]:
    try:
        counts = Counter(outcome(case) for case in ElementTree.parse(report).iter("testcase"))
    except (OSError, ElementTree.ParseError):
        counts = Counter()
    if status != 0 or not counts["passed"]:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def main() -> None:
    total: Counter[str] = Counter()
    for stage in sys.argv[2:]:
        name, status = stage.split("=")
        counts = count(Path(sys.argv[1], name, "junit.xml"), int(status))
        print(f"{name:21} passed {counts['passed']}, failed {counts['failed']}, skipped {counts['skipped']}")
        total += counts
    print(f"{total['passed']} passed, {total['failed']} failed")
    sys.exit(total["failed"] > 0)


if __name__ == "__main__":
    main()
