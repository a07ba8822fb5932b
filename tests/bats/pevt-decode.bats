#!/usr/bin/env bats

load common
load recordings

setup_file() {
  build_recordings
}

samples() {
  jq -c 'select(.type == "sample")'
}

# Both print "TID SECONDS.NANOSECONDS IP" for each sample of a recording.
ours() {
  pevt-decode "$@" | sed -nE 's/^\{"type":"sample".*"tid":([0-9]+),"time":([0-9]+)([0-9]{9}),.*"mode":"[a-z]*","ip":"0x([0-9a-f]+)".*/\1 \2.\3 \4/p'
}
perfs() {
  perf script -i "$1" -G --ns -F tid,time,ip | tr -d : | awk '{ $1 = $1; print }'
}

agrees_with_perf() {
  perfs "$1" >theirs
  [ -s theirs ]
  ours "$1" | diff - theirs
}

@test "file mode has perf's samples in perf's order, through a pipe too" {
  record_clock -g
  agrees_with_perf perf.data
  # shellcheck disable=SC2002 # the pipe is the point
  cat perf.data | pevt-decode | cmp - <(pevt-decode perf.data)
}

@test "pipe mode" {
  record_clock -o - >piped.data
  agrees_with_perf piped.data
}

@test "compressed records" {
  record_clock -z
  agrees_with_perf perf.data
}

@test "a directory from --threads" {
  record_clock --threads
  [ -f perf.data/data.0 ]
  agrees_with_perf perf.data
}

@test "every container gives the same stacks, from raw frames and from NDJSON" {
  psym "$BUILT/stacks.data" | pfold >expected
  [ "$(wc -l <expected)" = 2 ]
  for file in "$BUILT"/{stacks,big-endian,oldest}.{data,pipe}; do
    psym "$file" | pfold | diff - expected
    pevt-decode "$file" | psym | pfold | diff - expected
  done
}

@test "--header stops at the attrs" {
  record_clock
  pevt-decode --header >lines
  [ "$(jq -r .type lines | uniq | xargs)" = "header feature attr end" ]
  [ "$(jq -r 'select(.name == "osrelease").value' lines)" = "$(uname -r)" ]
  [ "$(jq -r 'select(.type == "attr") | "\(.event) \(.freq)"' lines)" = "cpu-clock:u 500" ]
}

@test "tracepoint payloads have named fields" {
  record_tracepoints
  pevt-decode | jq -r 'select(.event == "sched:sched_process_exec").fields.filename // empty' >names
  [ "$(xargs <names)" = "./family /bin/true" ]
}

@test "a member of a read group folds by its own deltas" {
  record_family -e '{cpu-clock,page-faults}:uS' -F 2000
  theirs=$(perf script -i perf.data -F period,event | awk '/page-faults/ { n += $1 } END { print n }')
  psym perf.data | pfold -e page-faults | awk '{ n += $NF } END { print n }' | expect "$theirs"
}

@test "hardware trace is skipped and counted" {
  run -0 --separate-stderr pevt-decode "$BUILT/everything.pipe"
  # shellcheck disable=SC2154 # set by run
  [[ $stderr == *"skipped 24 B"* ]]
  run -0 --separate-stderr pevt-decode "$BUILT/full-samples.data"
  [[ $stderr == *"skipped 16 B"* ]]
}

@test "a recording that was written backwards" {
  record_clock --overwrite
  agrees_with_perf perf.data
}

@test "a file cut in half gives its whole records, and status 3 down the pipeline" {
  record_clock --call-graph dwarf
  head -c $(($(stat -c %s perf.data) / 2)) perf.data >half.data
  run -3 --separate-stderr pevt-decode half.data
  # shellcheck disable=SC2154 # set by run
  [[ $stderr == *"half.data"*"offset "[0-9]*"cut short"* ]]
  [[ ${lines[-2]} == '{"type":"damage"'* ]]
  samples <<<"$output" | sort >some
  pevt-decode perf.data | samples | sort >all
  [ "$(wc -l <some)" -gt $(($(wc -l <all) / 3)) ]
  comm -23 some all | expect_nothing
  run -3 bash -c 'pevt-decode half.data | psym | pfold'
}

@test "a file whose header was never finished gives all its samples" {
  record_clock
  read -r offset size < <(od -An -t u8 -j 40 -N 16 perf.data)
  head -c $((offset + size)) perf.data >killed.data
  dd if=/dev/zero of=killed.data bs=1 seek=48 count=8 conv=notrunc status=none
  run -3 --separate-stderr pevt-decode killed.data
  [[ $stderr == *"never finished"* ]]
  samples <<<"$output" | cmp - <(pevt-decode perf.data | samples)
}

@test "what is no recording gets advice" {
  : >empty
  echo hello >text
  mkdir folder
  for input in empty text folder; do
    run -1 pevt-decode "$input"
    [[ $output == "pevt-decode: $input"*record* ]]
  done
  run -1 pevt-decode </dev/null
  [[ $output == *"no perf.data"*pcap-rec* ]]
}

@test "a decompression bomb is refused within a 1 GB address space" {
  [ -z "${PERFPIPE_SANITIZED-}" ] || skip "sanitizers need more address space"
  # One compressed record of 64,014 bytes, whose 16,000 blocks each repeat a byte 131,072 times.
  {
    cat "$BUILT/stacks.pipe"
    printf '\x51\0\0\0\0\0\x0e\xfa\x28\xb5\x2f\xfd\0\x38'
    printf '\x02\0\x10\x80%.0s' {1..16000}
  } >bomb.data
  run -3 bash -c 'ulimit -v 1000000; pevt-decode bomb.data >/dev/null'
  [[ $output == *"beyond the limit"* ]]
}

@test "resident memory does not grow with the file, even without round markers" {
  [ -z "${PERFPIPE_SANITIZED-}" ] || skip "sanitizers hold on to memory"
  /usr/bin/python3 - <<'END'
import os, struct, subprocess

def peak_kib(count):
    with open("large.data", "wb") as out:
        out.write(b"PERFILE2" + struct.pack("<QIHHII3Q32x", 16, 64, 0, 72, 1, 64, 0, 1, 4))
        for start in range(1, count, 200):
            for ring in (0, 1):
                for time in range(start + ring, start + 200, 2):
                    out.write(struct.pack("<IHHQ4080x", 9, 2, 4096, time))
    child = subprocess.Popen(["pevt-decode", "large.data"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_maxrss

small, large = peak_kib(8000), peak_kib(40000)
# The file grows by 128 MB. The thread that unmaps pages may lag by a few.
assert large < small + 16_000, (small, large)
END
}
