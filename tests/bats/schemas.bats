#!/usr/bin/env bats
# What the tools really write, against schemas/.

load common
load recordings

setup_file() {
  build_recordings
}

validate() {
  "$ROOT/tests/validate-schemas" "$@"
}

@test "every type has a schema, and every schema a type" {
  head -c 300 "$BUILT/stacks.data" >cut.data
  run -3 pevt-decode -o lines "$BUILT"/* cut.data
  validate --complete <lines >types
  # Later stages write the others, and their own tests validate them.
  basename -s .schema.json "$ROOT"/schemas/*.schema.json |
    grep -vxE 'frame|row|annotation|losses|window' | LC_ALL=C sort | diff - types
}

@test "psym's output of every kind of record is valid" {
  psym "$BUILT"/* | validate --complete
}

@test "a recording from perf is valid at each stage" {
  record_clock --call-graph dwarf -d
  { pevt-decode perf.data && psym --lines --ids perf.data && psym --merge perf.data; } | validate --complete
}

@test "a recording from pcap-rec is valid at each stage" {
  needs_x86 "ptype and pannotate decode only x86-64"
  needs_perf_events
  gcc -O2 -g "$ROOT/tests/programs/app.c" -o app
  pcap-rec -F 100 -o perf.data -- ./app
  { pevt-decode perf.data && psym perf.data && psym perf.data | ptype --json; } | validate --complete
}

@test "new fields are allowed, and wrong ones are not" {
  validate <<<'{"type":"sample","event":"e","period":1,"new":1,"stack":[{"ip":"0x1","new":1}]}'
  run -1 validate --complete <<<'{"type":"sample","event":"e","period":1,"new":1}'
  run -1 validate <<<'{"type":"sample","event":"e","period":1,"stack":[{"ip":1}]}'
  run -1 validate <<<'{"type":"sample","event":"e"}'
  run -1 validate <<<'{"type":"feature","name":"hostname","value":1}'
}

@test "the frame within the sample's schema is the frame's own" {
  jq '.["$defs"].frame' "$ROOT/schemas/sample.schema.json" |
    diff - <(jq 'del(.["$schema"], .title)' "$ROOT/schemas/frame.schema.json")
}
