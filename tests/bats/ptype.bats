#!/usr/bin/env bats

load common

TYPES=$ROOT/tests/programs/types

setup() {
  needs_x86 "ptype and pannotate decode only x86-64"
  enter_scratch
  needs_perf_events
}

# faults COMMAND...: its page faults, named.
faults() {
  pcap-rec -e page-faults:u -c 1 -d -m 1024 --call-graph none --no-cache -- "$@" 2>/dev/null |
    psym 2>/dev/null
}

# score SOURCE LEVEL: every case of ./cases gives the answer that SOURCE expects.
score() {
  faults ./cases | ptype --json | /usr/bin/python3 "$TYPES/score.py" "$TYPES/$1" "$2"
}

# c_cases COMPILER LEVEL FLAG...
c_cases() {
  needs "$1"
  "$@" -g "$TYPES"/{c_cases,other_unit,main}.c -o cases
  score c_cases.c "$2"
}

# cpp_cases COMPILER LEVEL FLAG...
cpp_cases() {
  needs "$1"
  gcc -c "$TYPES/main.c"
  "$@" -g -std=c++20 "$TYPES/cpp_cases.cpp" main.o -o cases
  score cpp_cases.cpp "$2"
}

# Writes layout.json, with the samples of layout.c's own functions.
record_layout() {
  gcc -O2 "${@--g}" "$TYPES/layout.c" -o layout
  faults ./layout |
    jq -c 'select(.type != "sample" or ((.stack[0].sym // "" | startswith("set_")) and .addr != .ip))' \
      >layout.json
}

# answers_in FUNCTION: the `data` of its samples, commonest first, each after its count.
answers_in() {
  jq -c --arg name "$1" 'select(.type == "sample" and .stack[0].sym == $name) | .data' |
    sort | uniq -c | sort -rn | sed 's/^ *//'
}

# on_each_instruction PROGRAM FUNCTION: a sample on each, as precise hardware would give.
on_each_instruction() {
  local id
  id=$(readelf -n "$1" | awk '/Build ID/ { print $3 }')
  objdump -d --disassemble="$2" "$1" | awk -F '[ :]+' '/^ +[0-9a-f]+:\t.*\t/ { print "0x" $2 }' |
    jq -Rc --arg dso "$PWD/$1" --arg sym "$2" --arg id "$id" '{
      type: "sample", event: "mem-loads", comm: "x", ip: ., exact_ip: true,
      stack: [{ip: ., sym: $sym, dso: $dso, build_id: $id, dso_off: .}]}'
}

timer() {
  pcap-rec -e cpu-clock:u -F 2000 -d --call-graph none --no-cache -- "$@" 2>/dev/null | psym
}

@test "C, gcc -O0" { c_cases gcc -O0; }
@test "C, gcc -O2" { c_cases gcc -O2; }
@test "C, clang -O0" { c_cases clang -O0; }
@test "C, clang -O2" { c_cases clang -O2; }
@test "C++, g++ -O0" { cpp_cases g++ -O0; }
@test "C++, g++ -O2" { cpp_cases g++ -O2; }
@test "C++, clang++ -O0" { cpp_cases clang++ -O0; }
@test "C++, clang++ -O2" { cpp_cases clang++ -O2; }

# cast_cases COMPILER LEVEL
cast_cases() {
  needs "$1"
  gcc -c "$TYPES/main.c"
  "$@" -g -std=c++20 "$TYPES/casts.cpp" main.o -o cases
  score casts.cpp "$2"
}

@test "containers and casts, g++" { cast_cases g++ -O2; }
@test "containers and casts, clang++" { cast_cases clang++ -O2; }

@test "Rust's enums and Option" {
  needs rustc
  rustc -O -g -A dead_code "$TYPES/enums.rs" -o cases
  score enums.rs -O2
}

@test "a loop of Go's, whose test is also reached from before it" {
  needs go
  GOCACHE=$PWD/go go build -o loops "$TYPES/loops.go"
  timer ./loops | ptype --json | answers_in main.chase >answers
  head -n 1 answers | grep -F '{"type":"struct main.Node","offset":56,"field":"Next","exact":false}'
}

@test "false sharing is told of, with its members and threads, and nothing else is" {
  gcc -O2 -g -pthread "$TYPES/sharing.c" -o sharing
  timer ./sharing members | ptype >report
  grep -E '^False sharing .*: 2 threads write .* of the struct queue at 0x' report
  grep -E 'thread [0-9]+ \(sharing\) writes head \(offset 0\)$' report
  grep -E 'thread [0-9]+ \(sharing\) writes tail \(offset 8\)$' report
  for mode in member objects apart; do
    timer ./sharing $mode | ptype >report
    grep -F 'struct queue: head' report
    run ! grep -F 'False sharing' report
  done
}

@test "DWARF 4, at a fixed address" {
  c_cases gcc -O2 -gdwarf-4 -fno-pie -no-pie
  c_cases clang -O2 -gdwarf-4 -fno-pie -no-pie
}

@test "split DWARF" {
  c_cases gcc -O2 -gsplit-dwarf
  c_cases clang -O2 -gsplit-dwarf
}

@test "type units" { cpp_cases g++ -O2 -gdwarf-4 -fdebug-types-section; }

@test "a shared library, whose globals are reached through its offset table" {
  gcc -O2 -g -fPIC -shared "$TYPES"/{c_cases,other_unit}.c -o libcases.so
  gcc "$TYPES/main.c" "$PWD/libcases.so" -o cases
  score c_cases.c -O2
}

@test "a library's global that the loader copies into the program" {
  gcc -O2 -fPIC -shared "$TYPES/other_unit.c" -o libother.so
  gcc -O2 -g "$TYPES"/{c_cases,main}.c "$PWD/libother.so" -o cases
  on_each_instruction cases external_global | ptype --json | answers_in external_global >answers
  grep -F '{"type":"struct shared","offset":8,"field":"used","exact":true}' answers
}

@test "a separate, compressed debug file that dwz has shrunk" {
  needs dwz
  gcc -O2 -g "$TYPES"/{c_cases,other_unit,main}.c -o cases
  cp cases twin
  dwz -m "$PWD/shared.debug" cases twin
  objcopy --only-keep-debug --compress-debug-sections cases cases.debug
  objcopy --strip-all --add-gnu-debuglink=cases.debug cases
  score c_cases.c -O2
}

# bats test_tags=plain
@test "in ordinary algorithms no member is wrong, with registers or without" {
  needs clang++
  for compiler in g++ clang++; do
    "$compiler" -O2 -g -std=c++20 "$TYPES/arenas.cpp" -o arenas
    pcap-rec -e page-faults:u -c 1 -d -m 1024 --call-graph none -o arenas.data -- ./arenas 3 >layouts
    psym arenas.data >arenas.json
    ptype --json arenas.json | /usr/bin/python3 "$TYPES/check_arenas.py" layouts 10
    jq -c 'del(.regs, .addr) + {true_addr: .addr}' arenas.json | ptype --json |
      jq -c '.addr = (.true_addr // "0")' | /usr/bin/python3 "$TYPES/check_arenas.py" layouts 10
  done
}

@test "a timer sample is stepped back to the load, and marked as inferred" {
  needs clang
  for compiler in gcc clang; do
    "$compiler" -O2 -g "$TYPES/late.c" -o late
    timer ./late chase | ptype --json | answers_in chase >answers
    head -n 1 answers | grep -F '{"type":"struct node","offset":40,"field":"next","exact":false}'
  done
}

@test "a timer sample at a branch target has no type" {
  gcc -O2 -g "$TYPES/late.c" -o late
  timer ./late joined | ptype --json | answers_in joined >answers
  head -n 1 answers | grep -F '{"why":"ambiguous-predecessor"}'
  run ! grep -F '"next"' answers
}

@test "a watchpoint tells apart the members that it covers" {
  needs_perf_events breakpoint
  needs clang
  for build in "gcc -O0" "gcc -O2" "clang -O0" "clang -O2"; do
    $build -g -fno-pie -no-pie "$TYPES/late.c" -o late
    address=$(nm late | awk '$3 == "totals" { print $1 }')
    pcap-rec -e "mem:0x$address/8:w:u" -c 1 -d -o watch.data -- ./late watch
    psym watch.data | ptype --json >watch.json
    [ "$(answers_in count_write <watch.json)" = \
      '10 {"type":"struct totals","offset":4,"field":"writes","exact":false}' ]
    [ "$(answers_in count_read <watch.json)" = \
      '10 {"type":"struct totals","offset":0,"field":"reads","exact":false}' ]
  done
}

@test "a precise hardware sample is exact; a program's thread-local variable is found" {
  gcc -O2 -g "$TYPES/late.c" -o late
  on_each_instruction late count_in_thread >thread.json
  ptype --json thread.json >typed.json
  run -0 answers_in count_in_thread <typed.json
  [[ $output == *'1 {"type":"struct totals","offset":8,"field":"bytes","exact":true}'* ]]
  [[ $output == *'1 {"why":"stack-operation"}'* ]]
}

@test "a counter that skids is not used" {
  gcc -O2 -g "$TYPES/late.c" -o late
  on_each_instruction late count_in_thread >thread.json
  run -1 ptype < <(jq -c 'del(.exact_ip) | .event = "cache-misses"' thread.json)
  [[ $output == *"does not point at a memory access; record a timer"* ]]
}

@test "a recording by perf record -d, which has no registers" {
  needs perf
  gcc -O2 -g "$TYPES"/{c_cases,other_unit,main}.c -o cases
  perf record -q -e page-faults:u -c 1 -d -o faults.data ./cases
  psym faults.data | ptype --json | /usr/bin/python3 "$TYPES/score.py" "$TYPES/c_cases.c" -O2
}

@test "the report ranks types and members, and then shows nesting, holes and cache lines" {
  record_layout
  ptype layout.json >table
  diff - table <<END
Event: page-faults:u
100.0% of its 11 samples are on data of a known type.

  share    loads   stores  type
  72.7%        0        8  struct order
  27.3%        0        3  struct tally

  share    loads   stores  member, and the code that touches it
  54.5%        0        6  struct order: total.cents
  54.5%        0        6      set_total layout.c:19
  27.3%        0        3  struct tally: count
  27.3%        0        3      set_count layout.c:21
  18.2%        0        2  struct order: note
  18.2%        0        2      set_note layout.c:20

Annotate type: 'struct order' in $PWD/layout (8 samples):
============================================================================
  share    loads   stores   offset     size  field
  72.7%        0        8        0       88  struct order {
                                 0        4      int id;
                                                 /* padding hole: 4 bytes at 4 */
  54.5%        0        6        8       16      struct money total {
                                 8        1          char currency;
                                                     /* padding hole: 7 bytes at 9 */
  54.5%        0        6       16        8          long int cents;
                                                 };
  18.2%        0        2       24       50      char note[50];
                                                 /* --- cache line 1 boundary, offset 64, was 10 bytes ago --- */
                                74        1      unsigned int paid:1;
                                74        1      unsigned int sent:1;
                                                 /* padding hole: 5 bytes at 75 */
                                80        8      struct order* next;
                                             };

Annotate type: 'struct tally' in $PWD/layout (3 samples):
============================================================================
  share    loads   stores   offset     size  field
  27.3%        0        3        0        8  struct tally {
  27.3%        0        3        0        8      long int count;
                                             };

END
}

@test "cold members are folded unless all are asked for, and a scalar has its variable's name" {
  cat >wide.c <<END
struct wide { long $(seq -f 'cold%g' -s , 600), hot; } wide;
long weights[4096];
int main(void) { wide.hot = weights[2000] = 1; }
END
  gcc -O2 -g wide.c -o wide
  on_each_instruction wide main >wide.json
  ptype wide.json >report
  grep -F '/* 600 members without samples */' report
  grep -E '% +0 +1  long int weights$' report
  ptype --all wide.json | grep -F 'long int cold600;'
}

@test "the report says what was lost" {
  record_layout
  sed -i '$i {"type":"lost","lost":11}' layout.json
  ptype layout.json | grep -x 'Incomplete: 50.0% of samples lost (11).'
}

@test "advice to record with -d goes only to those who did not" {
  gcc -O2 -g "$TYPES/layout.c" -o layout
  pcap-rec -e page-faults:u -c 1 -o plain.data -- ./layout
  run -0 ptype < <(psym plain.data)
  [[ $output == *"record with pcap-rec -d"* ]]
  pcap-rec -e page-faults:u -c 1 -d -o data.data -- ./layout
  for merge in "" --merge; do
    run -0 ptype < <(psym $merge data.data)
    [[ $output != *" -d"* ]]
  done
}

@test "--type takes a name with or without its keyword, or a typedef's" {
  record_layout
  for name in order "struct order" order_t; do
    ptype --type "$name" layout.json | grep -o "^Annotate type: '.*'" |
      expect "Annotate type: 'struct order'"
  done
  run -1 ptype --type der layout.json
  [[ $output == *"no sample is on a type called 'der'"* ]]
}

@test "--stat counts each reason, and merged samples by their count" {
  record_layout
  jq -c 'select(.stack[0].sym == "set_count") | .mode = "kernel" | .count = 3' layout.json >kernel.json
  run -0 ptype --stat layout.json kernel.json
  [[ $output == *"page-faults:u: 11 of 20 samples typed (55.0%), 11 exact and 0 inferred"* ]]
  [[ $output =~ \ 9\ +45.0%\ +kernel ]]
}

@test "events are not added together" {
  record_layout
  jq -c 'select(.type == "sample") | .event = "minor-faults"' layout.json >other.json
  ptype --type tally layout.json other.json >table
  [ "$(grep -c "(3 samples)" table)" = 2 ]
  grep -x "Event: minor-faults" table
}

@test "--json puts data in place of registers, changes nothing else, and pfold --data stacks it" {
  record_layout
  sed -i '$i {"type":"remark","text":"kept"}' layout.json
  grep -q '"regs"' layout.json
  ptype --json layout.json >typed.json
  diff <(jq -cS 'if .type == "sample" then del(.regs) else . end' layout.json) \
    <(jq -cS 'if .type == "sample" then del(.data) else . end' typed.json)
  ptype --json typed.json | cmp - typed.json
  pfold --data typed.json | grep -E 'set_total;.*struct order.*total\.cents 6$'
}

@test "an address that the instruction does not touch is refused" {
  record_layout
  jq -c 'if .type == "sample" then .addr = "0x1000" else . end' layout.json | ptype --json |
    answers_in set_total >answers
  [ "$(cat answers)" = '6 {"why":"address-mismatch"}' ]
}

@test "--debug type-profile explains each address once" {
  record_layout
  ptype --debug type-profile layout.json 2>trace >/dev/null
  for text in "instruction 0x" "register rdi, index none, offset 0x10" "unit $TYPES/layout.c" \
    "frame base cfa" "scope function set_total" "from DWARF, rdi = (struct order*)" "variable order"; do
    grep -F "$text" trace
  done
  [ "$(grep -c 'found at .*struct order +0x10 (total.cents)' trace)" = 1 ]
}

@test "without debug info, the message says how to get it" {
  record_layout -g0
  run -1 ptype layout.json
  [[ $output == *"$PWD/layout"*"build with -g"* ]]
}

@test "a file that was rebuilt gives no types" {
  record_layout
  gcc -O1 -g "$TYPES/layout.c" -o layout
  run -1 ptype layout.json
  [[ $output == *"missing or has changed"* ]]
}

@test "--symfs finds the file that ran" {
  record_layout
  mkdir -p "root/$PWD"
  mv layout "root/$PWD"
  ptype --symfs root layout.json | grep "struct order"
}

@test "another architecture, no samples and raw input each get a message" {
  record_layout
  run -1 ptype < <(jq -c 'if .name == "arch" then .value = "aarch64" else . end' layout.json)
  [[ $output == *"not x86-64"* ]]
  run -1 ptype < <(grep -v '"type":"sample"' layout.json)
  [[ $output == *"no samples"*"pcap-rec -d"* ]]
  pcap-rec -o raw.data -- true
  run -1 ptype raw.data
  [[ $output == *psym* ]]
}
