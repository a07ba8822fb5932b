"""Compare the instructions of `pannotate --asm --json`, on standard input, with objdump's.

usage: like_objdump.py BINARY att|intel LEAST

It fails if they differ, or if there are fewer than LEAST.
"""
import json
import re
import subprocess
import sys


def plain(text: str) -> str:
    """The text without names, and without what binutils versions spell in different ways."""
    text = re.sub(r"\s*(#.*|<.*>)$", "", text)
    text = re.sub(r"^((data16|cs|bnd|addr32|rex\.W|repz(?= ret)) )+", "", text)
    text = re.sub(r"st(?!\()\b(?=,|$)", "st(0)", " ".join(text.split()))
    text = re.sub(r"^(s[ah][lr]|r[oc][lr])([bwlq]?) \$0x1,", r"\1\2 ", text)
    text = re.sub(r"^((s[ah][lr]|r[oc][lr]) .*),(0x)?1$", r"\1", text)
    text = re.sub(r"\+0x(f{8}[0-9a-f]{8})\]", lambda m: f"{int(m[1], 16) - 2**64:#x}]", text)
    return "nop" if text in ("xchg %ax,%ax", "xchg ax,ax") else text


def main() -> int:
    binary, syntax, least = sys.argv[1:]
    rows = [row for row in map(json.loads, sys.stdin) if row["kind"] == "instruction"]
    ours = {int(row["address"], 16): row["text"] for row in rows}
    listing = subprocess.run(
        ["objdump", "-d", "--no-show-raw-insn", "-M", syntax, f"--start-address={min(ours)}",
         f"--stop-address={max(ours) + 16}", binary], check=True, capture_output=True, text=True)
    theirs = {int(address, 16): text
              for address, text in re.findall(r"^ +(\w+):\t(.*)$", listing.stdout, re.M)}
    wrong = [address for address in ours if plain(ours[address]) != plain(theirs.get(address, ""))]
    for address in wrong:
        print(f"{address:x}: {ours[address]} | {theirs.get(address)}")
    print(f"{len(ours) - len(wrong)} of {len(ours)} agree")
    return 1 if wrong or len(ours) < int(least) else 0


if __name__ == "__main__":
    sys.exit(main())
