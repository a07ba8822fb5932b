#!/usr/bin/env bats
# pfold's other views, judged by the programs that they stand beside.

load common
load streams

record_shares() {
  needs perf
  needs_perf_events
  gcc -O1 -g -fno-omit-frame-pointer "$ROOT/tests/programs/shares.c" -o shares
  perf record -q --no-bpf-event -e cpu-clock:u -F 2000 -g --user-callchains -o perf.data ./shares
}

pprof() {
  GOCACHE=$BATS_TEST_TMPDIR/go PPROF_TMPDIR=$BATS_TEST_TMPDIR go tool pprof "$@"
}

@test "--top has the percentages of perf report" {
  record_shares
  psym perf.data | pfold --top | table >ours
  perf report -i perf.data --stdio --no-inline -g none --sort sym |
    awk '$4 ~ /^(main|heavy|recurse)$/ { print $2, $1, $4 }' | sort >theirs
  [ "$(wc -l <theirs)" = 3 ]
  grep -E ' (main|heavy|recurse)$' ours | sort | diff - theirs
}

@test "--sort dso has the percentages of perf report" {
  record_shares
  perf report -i perf.data --stdio --no-children -g none --sort dso | awk '/%/ { print $1, $2 }' | sort >theirs
  [ -s theirs ]
  psym perf.data | pfold --sort dso | table | awk '$1 != "0.00%" { print $1, $3 }' | sort | diff - theirs
}

@test "pprof reads a real profile, with its build id, inlines and lines" {
  needs go
  record_shares
  psym --merge --lines perf.data >named
  pfold --pprof --weight samples -o cpu.pb.gz named
  samples=$(pfold --weight samples named | awk '{ sum += $NF } END { print sum }')
  run -0 pprof -top -lines cpu.pb.gz
  [[ $output == *'File: shares'* ]]
  [[ $output == *"Build ID: $(readelf -n shares | awk '/Build ID/ { print $3 }')"* ]]
  [[ $output == *"of $samples total"* ]]
  [[ $output == *'spin '*'shares.c:8 (inline)'* ]]
}

@test "pprof sees each event as a sample type, and the thread as a tag" {
  needs go
  { attr cpu-clock:u faults; sample 'main;f' '{event: "faults", period: 3}'; sample main '{event: "cpu-clock:u", period: 5}'; } >in
  pfold --pprof in >all.pb.gz
  run -0 pprof -raw all.pb.gz
  [[ $output == *'cpu-clock:u/nanoseconds[dflt] faults/count'*'comm:[app]'* ]]
  run -0 pprof -top -sample_index=faults all.pb.gz
  [[ $(table <<<"$output") == *$'3 100% 100% 3 100% f\n0 0% 100% 3 100% main'* ]]

  pfold --pprof -e faults in >one.pb.gz
  run -0 pprof -raw one.pb.gz
  [[ $output == *faults/count* && $output != *cpu-clock* ]]
}

@test "a mapping takes its build id from the stream only if one build was at that path" {
  needs go
  map() { echo "{\"type\":\"mmap2\",\"pid\":7,\"path\":\"/opt/app\",\"build_id\":\"$1\"}"; }
  { map abcd01; sample main; } | pfold --pprof >one.pb.gz
  { map abcd01; map abcd02; sample main; } | pfold --pprof >two.pb.gz
  [[ $(pprof -raw one.pb.gz) == *'/opt/app abcd01'* ]]
  run -0 pprof -raw two.pb.gz
  [[ $output == */opt/app* && $output != *abcd* ]]
}

@test "pprof takes folded input, but not weights that it cannot hold" {
  needs go
  printf 'main;f\xff 4\n' | pfold --pprof >in.pb.gz
  [[ $(pprof -top in.pb.gz) == *'of 4 total'*'f\xff'*main* ]]
  run -1 pfold --pprof <<<'main 0.5'
  run -1 pfold --pprof <<<$'a 9223372036854775807\nb 1'
}
