"""Timing commands and printing rows, for the benchmarks in this folder."""
import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PERF = "perf --buildid-dir $PWD/perf-cache"
RECORD = f"{PERF} record -q --no-bpf-event -e cpu-clock -m 4096"


class Bench:
    """Works in a folder where recordings are made once and kept."""

    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--work", type=Path, default=Path("build/bench"))
        parser.add_argument("--runs", type=int, default=7)
        parser.add_argument("--workload", type=Path, help="C++ source of a program to profile",
                            default=Path(__file__).with_name("workload.cpp"))
        options = parser.parse_args()
        self.runs: int = options.runs
        self.compile = f"g++ -std=c++20 -O2 -g -pthread {options.workload.resolve()}"
        self.short = 0
        options.work.mkdir(parents=True, exist_ok=True)
        os.chdir(options.work)

    def run(self, command: str) -> float:
        """Returns the wall seconds. No run finds anything that an earlier one cached."""
        with tempfile.TemporaryDirectory() as cache:
            environment = {**os.environ, "XDG_CACHE_HOME": cache, "DEBUGINFOD_URLS": ""}
            start = time.perf_counter()
            done = subprocess.run(["bash", "-o", "pipefail", "-c", command], env=environment,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise SystemExit(f"{command}: {done.stderr.decode(errors='replace')}")
        return seconds

    def make(self, name: str, recipe: str) -> str:
        """Runs a recipe that writes the file `new`, unless its result is there already."""
        if not Path(name).exists():
            self.run(f"{recipe} && mv new {name}")
        return name

    def recording(self, kind: str, seconds: int) -> str:
        if kind == "compiler":
            return self.make("compiler.data", f"{RECORD} -o new -F 4000 --call-graph dwarf "
                                              f"{self.compile} -c -o /dev/null")
        if kind == "large":
            clang = self.compile.replace("g++", "clang++", 1).replace(" -g ", " ")
            return self.make("large.data", f"{RECORD} -o new -F 2000 --call-graph dwarf,32768 "
                                           f"{clang} -c -o /dev/null")
        graph = "dwarf" if kind == "dwarf" else "fp"
        flag, rate = ("-fno-omit-frame-pointer", 20000) if graph == "fp" else ("", 4000)
        program = self.make(f"workload-{graph}", f"{self.compile} {flag} -o new")
        return self.make(f"{kind}-{seconds}.data", f"{RECORD} -o new -F {rate} --call-graph {graph}"
                                                   f" ./{program} {seconds} {kind}")

    def large_program(self) -> str:
        """The workload, linked with copies of itself that never run."""
        self.make("ballast.o", f"{self.compile} -c -o new")
        return self.make("workload-large", f"{self.compile} -o new -Wl,--allow-multiple-definition"
                                           + " ballast.o" * 90)

    def seconds(self, *commands: str) -> list[float]:
        """The median of each, taken in turns so that all meet the same noise."""
        rounds = [[self.run(command) for command in commands] for _ in range(self.runs)]
        return [statistics.median(times) for times in zip(*rounds)]

    def peak_megabytes(self, pipeline: str) -> list[float]:
        """The peak resident memory of each stage, mapped files included."""
        stages = pipeline.split(" | ")
        self.run(" | ".join(f"/usr/bin/time -f %M -o peak.{number} {stage}"
                            for number, stage in enumerate(stages)))
        kibibytes = [int(Path(f"peak.{number}").read_text()) for number in range(len(stages))]
        return [size * 1024 / 1e6 for size in kibibytes]

    def row(self, what: str, figure: str, target: str, is_met: bool) -> None:
        print(f"| {what} | {figure} | {target}{'' if is_met else ', MISSED'} |", flush=True)
        self.short += not is_met
