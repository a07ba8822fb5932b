#!/usr/bin/env bats
# Losses other than those of samples, and recordings in pieces.

load common
load recording

# losses_with LINE...: what psym and pfold say of one sample and these records.
losses_with() {
  printf '%s\n' '{"type":"header","version":1}' \
    '{"type":"attr","event":"cycles","pmu_type":0,"config":0,"ids":[1]}' \
    '{"type":"attr","event":"dummy","pmu_type":1,"config":9,"ids":[2]}' \
    '{"type":"sample","event":"cycles","pid":1,"tid":1,"period":1,"stack":[{"ip":"0x1","sym":"f"}]}' \
    "$@" | psym 2>psym.said | pfold >/dev/null 2>pfold.said
}

@test "after lost map records, frames are unnamed until /proc has been read, and never misnamed" {
  local source=$ROOT/tests/programs/unseen_swap.c
  gcc -O1 -o swap "$source"
  for name in first second; do gcc -O1 -shared -fPIC "-DWORK=$name" -o "lib$name.so" "$source"; done
  start pcap-rec -e page-faults:u -c 1 --call-graph dwarf,2048 -o out.data -- ./swap 2>said
  has_recovered() { so_far pevt-decode out.data | grep '"lost":0[,}]' >/dev/null; }
  eventually has_recovered
  touch recovered
  await $!
  count_samples out.data '.stack[0].sym == "first"' | expect 20
  count_samples out.data '.stack[0].sym == "second" and any(.stack[]; .sym == "main")' | expect 20
  (($(count_samples out.data '.stack[0].why == "maps-lost"') >= 20))
  grep ' samples, 0 lost' said
  grep 'map or task records were lost' said
  psym out.data 2>psym.said | pfold >/dev/null 2>pfold.said
  grep 'other records lost' pfold.said
  run ! grep 'samples.* were lost\|samples lost' psym.said pfold.said
}

@test "a flood of data maps costs no sample and no name" {
  touch private-name
  # shellcheck disable=SC2016 # the command's shell expands it
  pcap-rec -d -e page-faults:u -c 1 --call-graph none -o out.data -- \
    sh -c 'kill -STOP $PPID; ./subject maps 20000; ./subject faults 20; kill -CONT $PPID' 2>said
  grep 'maps of data were lost' said
  grep ' samples, 0 lost' said
  count_samples out.data '.stack[0].sym == "touch_pages"' | expect 20
}

@test "filtered samples, and what perf's dummy event lost, are no lost samples" {
  losses_with '{"type":"lost_samples","lost":7,"filtered":true,"id":1}'
  run ! grep lost psym.said pfold.said
  losses_with '{"type":"lost","id":1,"lost":103,"pid":1,"time":5}' \
    '{"type":"lost_samples","lost":3,"id":1}' '{"type":"lost_samples","lost":100,"id":2}'
  grep '^psym: 3 samples' psym.said
  grep '100 other records lost' pfold.said
}

@test "throttling and multiplexing reach the views" {
  losses_with '{"type":"throttle","time":1,"id":1,"stream_id":1}' \
    '{"type":"read","pid":-1,"tid":-1,"time_enabled":2000000000,"time_running":500000000}' \
    '{"type":"read","pid":1,"tid":1,"time_enabled":9000000000,"time_running":1}'
  for said in psym.said pfold.said; do
    grep 'throttled.* 1 time' "$said"
    grep 'multiplexed.* 1.50 of 2.00 s' "$said"
  done
}

# bats test_tags=threads
@test "--switch-output loses nothing between pieces, and each is named alone" {
  umask 022
  pcap-rec --switch-output 100K -e page-faults:u -c 1 --call-graph none -o out -- \
    sh -c './subject faults 3000; sleep 0.2; ./subject faults 3000' 2>said
  local pieces=(out.*)
  [[ ${#pieces[@]} -ge 2 && ! -e out && $(stat -c %a out.* | uniq) == 600 ]]
  for piece in "${pieces[@]}"; do
    [[ $piece =~ ^out\.[0-9]{16}$ ]]
    psym --no-inline "$piece" 2>/dev/null
  done >named
  grep "^pcap-rec: $(grep -c '"type":"sample"' named) samples, 0 lost, $(cat out.* | wc -c) bytes" said
  (($(grep '"comm":"subject"' named | grep -c '"sym":"touch_pages"') >= 6000))
}

@test "--switch-output goes by time and by signal, and needs a file" {
  pcap-rec --switch-output 100ms -F 199 -o timed -- ./subject spin 500
  local pieces=(timed.*)
  ((${#pieces[@]} >= 3))
  cat "${pieces[@]:1}" >later.data
  fold_samples later.data
  share_at_least 80 '^subject;_start;.*;main;spin' folded
  # shellcheck disable=SC2016 # the command's shell expands it
  pcap-rec --switch-output signal -o asked -- \
    sh -c 'kill -USR2 $PPID; until ls asked.* 2>/dev/null; do sleep 0.05; done'
  pieces=(asked.*)
  ((${#pieces[@]} == 2))
  run -2 pcap-rec --switch-output 1s -- touch ran
  [[ $output == *"needs -o FILE"* && ! -e ran ]]
}
