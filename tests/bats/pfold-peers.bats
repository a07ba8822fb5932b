#!/usr/bin/env bats
# pfold's other views, judged by the programs that they stand beside.

load common
load streams

# record_shares [PERF_OPTION...]
record_shares() {
  needs perf
  needs_perf_events
  gcc -O1 -g -fno-omit-frame-pointer "$ROOT/tests/programs/shares.c" -o shares
  perf record -q --no-bpf-event -e cpu-clock:u -F 2000 -g --user-callchains "$@" -o perf.data ./shares
}

pprof() {
  GOCACHE=$BATS_TEST_TMPDIR/go PPROF_TMPDIR=$BATS_TEST_TMPDIR go tool pprof "$@"
}

@test "--top has the percentages of perf report" {
  record_shares
  psym perf.data | pfold --top | table >ours
  perf report -i perf.data --stdio --no-inline -g none --sort sym |
    awk '!/^#/ && $4 ~ /^(main|heavy|recurse)$/ { print $2, $1, $4 }' | sort >theirs
  [ "$(wc -l <theirs)" = 3 ]
  grep -E ' (main|heavy|recurse)$' ours | sort | diff - theirs
}

@test "--sort dso has the percentages of perf report" {
  record_shares
  perf report -i perf.data --stdio --no-children -g none --sort dso | awk '!/^#/ && NF { print $1, $2 }' | sort >theirs
  [ -s theirs ]
  psym perf.data | pfold --sort dso | table | awk '$1 != "0.00%" { print $1, $3 }' | sort | diff - theirs
}

# rows_of JQ VIEW...: the view's rows of our own functions, which pprof names as we do.
rows_of() {
  pfold --json --percent-limit 0 "${@:2}" | jq -r "select(.sym | IN(\"main\", \"heavy\", \"recurse\")) | $1" | sort
}

@test "--top, --callers, --callees, --tree and --diff have the weights of pprof" {
  needs go
  record_shares --call-graph dwarf,4096 -F 500
  psym --no-inline perf.data >named
  pfold --pprof -o cpu.pb.gz named
  pprof -top -unit=ns -nodefraction=0 cpu.pb.gz | sed 's/ns//g' |
    awk '$6 ~ /^(main|heavy|recurse)$/ { print $6, $1, $4 }' | sort >theirs
  [ "$(wc -l <theirs)" = 3 ]
  rows_of '"\(.sym) \(.self) \(.total)"' --top named | diff - theirs
  for view in --callers --callees; do
    rows_of 'select(.depth == 0) | "\(.sym) \(.self) \(.total)"' $view '^(main|heavy|recurse)$' named | diff - theirs
  done

  # Below a function, -peek lists what it calls.
  pprof -peek '^main$' -unit=ns -nodefraction=0 -edgefraction=0 cpu.pb.gz | sed '1,/| main$/d; s/ns//g' |
    awk '$4 ~ /^(heavy|recurse)$/ { print $4, $1 }' | sort >theirs
  [ "$(wc -l <theirs)" = 2 ]
  rows_of 'select(.depth == 1) | "\(.sym) \(.total)"' --callees main named | diff - theirs
  rows_of 'select(.sym != "main") | "\(.sym) \(.total)"' --tree --focus main named | diff - theirs

  pfold --pprof --time 0%-30% -o early.pb.gz named
  pprof -top -unit=ns -nodefraction=0 -base early.pb.gz cpu.pb.gz | sed 's/ns//g' |
    awk '$6 ~ /^(main|heavy|recurse)$/ && $1 != 0 { print $6, $1 }' | sort >theirs
  [ -s theirs ]
  rows_of 'select(.change != 0) | "\(.sym) \(.change)"' --diff early.pb.gz cpu.pb.gz | diff - theirs
}

@test "--interval, --every and --time count the samples that perf report finds in a span" {
  record_shares
  psym perf.data >named
  samples_in() {
    perf report -i perf.data --stdio --no-children -g none -n --sort comm --time "$1" | awk '/%.*shares/ { print $2 }'
  }
  # The interval of the middle sample is not empty, even if the program was kept off its CPU a while.
  jq -s 'map(select(.type == "sample").time) | {start: .[0], index: ((.[length / 2 | floor] - .[0]) / 2e7 | floor)}' \
    named >middle
  span=$(jq -r '.start + .index * 2e7 | [., . + 2e7 - 1] | map(tostring | .[:-9] + "." + .[-9:]) | join(",")' middle)
  samples=$(samples_in "$span")
  row="select(.from and (.from / 0.02 | round) == $(jq .index middle))"
  pfold --interval 20ms --json named | jq "$row.samples" | expect "$samples"
  pfold --every 20ms --sort comm --json named | jq "$row.self_samples" | expect "$samples"
  pfold --time 25%/2 --sort comm --json named | jq .self_samples | expect "$(samples_in 25%/2)"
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
