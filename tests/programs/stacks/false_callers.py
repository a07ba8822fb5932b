#!/usr/bin/env python3
"""Prints each step of the stacks on stdin for which objdump finds no call.

The input is that of psym --ids --no-inline. A call counts if it is indirect, or if its target leads
to the callee by jumps. The status is 1 if there is such a step, or if too few steps were judged.
"""
import json
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import pairwise
from typing import Any

FEWEST_STEPS = 10
INSTRUCTION = re.compile(
    r"^ *([0-9a-f]+):\t(?:(?:bnd|notrack|data16|addr32|rex\S*|repz) )*(\S+) *(\S*)", re.M)
Frame = dict[str, Any]


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Code:
    """The instructions of one file, by address."""

    def __init__(self, path: str) -> None:
        self.segments = [[int(number, 16) for number in found] for found in re.findall(
            r"LOAD +(\S+) (\S+) \S+ (\S+)", output_of("readelf", "-lW", path))]
        found = INSTRUCTION.findall(output_of("objdump", "-dz", "--no-show-raw-insn", path))
        self.instructions = {int(at, 16): (name, operand) for at, name, operand in found}
        self.next = dict(pairwise(self.instructions))
        self.previous = {after: at for at, after in self.next.items()}

    def address_of(self, frame: Frame) -> int:
        offset = int(frame["dso_off"], 16)
        return next(offset - start + address for start, address, size in self.segments
                    if start <= offset <= start + size)

    @cache
    def reached_from(self, start: int) -> set[int] | None:
        """None stands for anywhere, after a computed jump."""
        reached, waiting = set(), [start]
        while waiting:
            at = waiting.pop()
            if at in reached or at not in self.instructions:
                continue
            reached.add(at)
            name, operand = self.instructions[at]
            if name.startswith("j"):
                if operand.startswith("*"):
                    return None
                waiting.append(int(operand, 16))
            if not name.startswith(("jmp", "ret", "ud2", "hlt", "int3")):
                waiting.append(self.next.get(at, at))
        return reached


code_of = cache(Code)


def has_call(caller: Frame, callee: Frame) -> bool:
    code = code_of(caller["dso"])
    name, operand = code.instructions.get(code.previous.get(code.address_of(caller), 0), ("", ""))
    if not name.startswith("call"):
        return False
    if operand.startswith("*"):
        return True
    target = int(operand, 16)
    reached = code.reached_from(target)
    if reached is None or callee["dso"] != caller["dso"]:
        return reached is None
    address = code.address_of(callee)
    # No jump leads to the code that handles an exception.
    return (address - callee.get("off", 0) == target
            or (address if callee.get("interrupted") else code.previous.get(address)) in reached)


def claims_call(caller: Frame, callee: Frame) -> bool:
    """Signals interrupt, and Go makes each goroutine return to goexit."""
    return (not callee.get("gap") and "dso_off" in callee and not callee.get("kernel")
            and caller.get("dso", "").startswith("/") and not caller.get("jit")
            and not caller.get("interrupted")
            and not caller.get("sym", "").startswith("runtime.goexit"))


def main() -> int:
    steps: Counter[str] = Counter()
    for line in sys.stdin:
        for callee, caller in pairwise(json.loads(line).get("stack", [])):
            if claims_call(caller, callee):
                steps[json.dumps([caller, callee])] += 1
    false = [step for step in steps if not has_call(*json.loads(step))]
    for step in false:
        print(steps[step], step)
    print(f"{len(false)} of {len(steps)} distinct steps have no call")
    return 1 if false or len(steps) < FEWEST_STEPS else 0


if __name__ == "__main__":
    sys.exit(main())
