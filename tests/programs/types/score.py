"""Holds the output of `ptype --json` to the answers in a source file; cases.h has their form.

usage: score.py SOURCE LEVEL <NDJSON
"""
import json
import re
import sys

# These faults are not the ones that a case is about.
INCIDENTAL = {"instruction-fetch", "stack-operation", "unnamed-data"}


def answers(source: str, level: str) -> dict[str, list[str]]:
    with open(source, encoding="utf-8") as file:
        found = re.findall(rf"^// expect(?:{level})? (\w+): (.*)$", file.read(), re.MULTILINE)
    return {function: text.split(" or ") for function, text in found}


def is_allowed(data: dict[str, object], allowed: list[str]) -> bool:
    if "why" in data:
        return "unknown" in allowed
    return any(re.fullmatch(re.escape(answer).replace(r"\*", ".*"),
                            f"{data['type']}, {data['offset']}, {data['field']}".strip())
               for answer in allowed)


def main() -> int:
    expected = answers(*sys.argv[1:])
    seen: dict[str, list[dict[str, object]]] = {function: [] for function in expected}
    for record in map(json.loads, sys.stdin):
        if record["type"] != "sample" or record["data"].get("why") in INCIDENTAL:
            continue
        frames = [frame for frame in record["stack"] if not frame.get("inlined")]
        seen.get(frames[0].get("sym", "").removesuffix(".cold"), []).append(record["data"])

    failures = 0
    for function, allowed in expected.items():
        wrong = [data for data in seen[function] if not is_allowed(data, allowed)]
        if wrong or not seen[function]:
            print(f"{function}: expected {' or '.join(allowed)}, got {wrong[:1] or 'no samples'}")
            failures += 1
    print(f"{len(expected) - failures} of {len(expected)} right")
    return 1 if failures or not expected else 0


if __name__ == "__main__":
    sys.exit(main())
