"""Write damaged copies of ELF files, and print a recording that samples all over each.

usage: mutate_elf.py FOLDER COUNT FILE...      (COUNT copies of each; SEED in the environment)
"""
import json
import os
import random
import re
import struct
import sys
from pathlib import Path

START = 1 << 32
BUILD_ID = rb"(?s)(?<=\x03\0\0\0GNU\0).{8}"
SHF_EXECINSTR = 4
SHT_NOBITS = 8


def layout(image: bytes) -> tuple[list[range], list[range]]:
    """The parts of a 64-bit little-endian file that get parsed, and those that hold code."""
    phoff, shoff = struct.unpack_from("<QQ", image, 32)
    phnum, _, shnum = struct.unpack_from("<HHH", image, 56)
    parsed = [range(16, 64), range(phoff, phoff + 56 * phnum)] + [range(shoff, len(image))] * 4
    code: list[range] = []
    for index in range(1, shnum):
        kind, flags, _, offset, size = struct.unpack_from("<IQQQQ", image, shoff + 64 * index + 4)
        if size and kind != SHT_NOBITS:
            (code if flags & SHF_EXECINSTR else parsed).append(range(offset, offset + size))
    return parsed, code


def mutant(image: bytes, parts: list[range], dice: random.Random) -> bytes:
    if dice.random() < 0.05:
        return image[:dice.randrange(len(image))]
    # Files with one build id and the same symbols would be read only once.
    damaged = bytearray(re.sub(BUILD_ID, lambda _: dice.randbytes(8), image, count=1))
    for part in dice.choices(parts, k=3):
        for _ in range(dice.choice([1, 2, 8, 32])):
            place = dice.choice(part)
            junk = dice.choice([dice.randbytes(1), dice.randbytes(1), b"\0" * 4, b"\xff" * 8])
            damaged[place:place + len(junk)] = junk
    return bytes(damaged)


def main() -> None:
    folder, count, *files = sys.argv[1:]
    dice = random.Random(os.environ.get("SEED", "1"))
    pid = 0
    for file in files:
        image = Path(file).read_bytes()
        parts, code = layout(image)
        for _ in range(int(count)):
            pid += 1
            Path(folder, str(pid)).write_bytes(mutant(image, parts, dice))
            task = {"pid": pid, "tid": pid, "mode": "user"}
            print(json.dumps({"type": "mmap2", **task, "start": hex(START), "len": START,
                              "pgoff": "0x0", "prot": "r-xp", "path": f"/{pid}"}))
            for part in dice.choices(code, [len(part) ** 0.5 for part in code], k=60):
                print(json.dumps({"type": "sample", **task, "event": "e", "period": 1,
                                  "ip": hex(START + dice.choice(part))}))


if __name__ == "__main__":
    main()
