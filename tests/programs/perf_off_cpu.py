#!/usr/bin/python3
"""Write what `perf record --off-cpu` would, which takes a perf that was built with BPF programs.

usage: perf_off_cpu.py old|new PROGRAM MAIN WAIT

PROGRAM is not position-independent, and the last two are addresses in it. Its thread 11 runs once,
and waits for 3 s in all. In the new layout, 2 s of that are one long wait that ends at 5 s.
"""
import os
import struct
import sys

PID, TID = 10, 11
SECOND = 10**9
CLOCK, WAITS = 1, 2
IP, TASK, TIME, CALLCHAIN, PERIOD, RAW, IDENTIFIER = (1 << bit for bit in (0, 1, 2, 5, 8, 10, 16))
COMMON = IDENTIFIER | IP | TASK | TIME | PERIOD
USER_MARKER = 2**64 - 512
TIME_OF_SUMS = 2**64 - 2**32


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("=IHH", kind, 2, 8 + len(padded(body))) + padded(body)


def event(number: int, name: bytes, config: int, sample_type: int) -> bytes:
    sample_id_all = 1 << 18
    attr = struct.pack("=IIQQQQQ16x", 1, 64, config, 10**6, sample_type, 0, sample_id_all)
    return (record(64, attr + struct.pack("=Q", number))
            + record(78, struct.pack("=QQ", 2, number) + name + b"\0"))


def side_record(kind: int, body: bytes, time: int) -> bytes:
    return record(kind, padded(body) + struct.pack("=iiQQ", PID, TID, time, CLOCK))


def sample(number: int, ip: int, task: tuple[int, int], time: int, period: int,
           end: bytes) -> bytes:
    return record(9, struct.pack("=QQiiQQ", number, ip, *task, time, period) + end)


def main() -> None:
    layout, program = sys.argv[1], os.path.realpath(sys.argv[2])
    caller, place = (int(address, 16) for address in sys.argv[3:])
    chain = struct.pack("=4Q", 3, USER_MARKER, place, caller)

    def payload(task: tuple[int, int], period: int) -> bytes:
        data = struct.pack("=iiQ", *task, period) + chain + bytes(8 + 4)
        return struct.pack("=I", len(data)) + data

    frames = [
        b"PERFILE2" + struct.pack("=Q", 16),
        event(CLOCK, b"cpu-clock", 0, COMMON | CALLCHAIN),
        event(WAITS, b"offcpu-time", 10, COMMON | (RAW if layout == "new" else CALLCHAIN)),
        side_record(3, struct.pack("=ii", PID, PID) + b"app\0", 1),
        side_record(1, struct.pack("=iiQQQ", PID, PID, 0x400000, os.path.getsize(program), 0)
                    + os.fsencode(program) + b"\0", 2),
        side_record(7, struct.pack("=iiiiQ", PID, PID, TID, PID, 3), 3),
        sample(CLOCK, place, (PID, TID), SECOND, 10**6, chain)]
    if layout == "new":
        # The sample is of the task that left the CPU, and its payload has the two ids swapped.
        frames.append(sample(WAITS, 0, (0, 0), 5 * SECOND, 1, payload((TID, PID), 2 * SECOND)))
    frames += [side_record(4, struct.pack("=iiiiQ", PID, 1, tid, 1, 6 * SECOND), 6 * SECOND)
               for tid in (TID, PID)]
    # Other work goes on long after the process has ended.
    frames += [side_record(3, struct.pack("=ii", 20, 20) + b"other\0", 600 * SECOND),
               record(68, b""), record(68, b"")]
    frames.append(sample(WAITS, 0, (PID, TID), TIME_OF_SUMS, SECOND, payload((PID, TID), SECOND))
                  if layout == "new" else
                  sample(WAITS, place, (PID, TID), TIME_OF_SUMS, 3 * SECOND, chain))
    sys.stdout.buffer.write(b"".join(frames))


if __name__ == "__main__":
    main()
