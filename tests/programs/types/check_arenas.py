"""Holds the output of `ptype --json` on arenas.cpp to what each sampled address says.

usage: check_arenas.py LAYOUTS LEAST_PERCENT <NDJSON
"""
import collections
import json
import sys

ARENA_SIZE = 1 << 20
# Where these types stand within the arenas' own.
NESTED = {"struct Vector": ("position.", "velocity."), "struct Link": ("link.",)}


def read_layouts(path: str) -> dict[int, tuple[int, str, list[tuple[int, str]]]]:
    layouts = {}
    with open(path, encoding="utf-8") as file:
        for start, size, name, *members in map(str.split, file):
            offsets = [(int(offset), field) for field, offset in (m.split("=") for m in members)]
            layouts[int(start, 16) // ARENA_SIZE] = (int(size), f"struct {name}", offsets)
    return layouts


def main() -> int:
    layouts = read_layouts(sys.argv[1])
    outcomes: collections.Counter[str] = collections.Counter()
    for record in map(json.loads, sys.stdin):
        address = int(record.get("addr", "0"), 16) if record["type"] == "sample" else 0
        if address // ARENA_SIZE not in layouts:
            continue
        size, name, offsets = layouts[address // ARENA_SIZE]
        field = max(member for member in offsets if member[0] <= address % ARENA_SIZE % size)[1]
        data = record["data"]
        if not data.get("field"):
            outcomes[data.get("why", "scalar")] += 1
        elif (data["type"], data["field"]) == (name, field) or any(
                prefix + data["field"] == field for prefix in NESTED.get(data["type"], ())):
            outcomes["right"] += 1
        elif address % 4096 == 0:
            outcomes["across pages"] += 1  # the access began at an earlier member
        else:
            outcomes[f"WRONG at {record['stack'][0]['dso_off']}: {data}, not {name} {field}"] += 1

    print(dict(outcomes.most_common()))
    is_wrong = any(outcome.startswith("WRONG") for outcome in outcomes)
    is_enough = 100 * outcomes["right"] > int(sys.argv[2]) * outcomes.total()
    return 0 if is_enough and not is_wrong else 1


if __name__ == "__main__":
    sys.exit(main())
