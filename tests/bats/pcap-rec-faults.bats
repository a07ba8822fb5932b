#!/usr/bin/env bats
# How a recording ends, and what it leaves behind.

load common
load recording

FAMILY='./subject spin 60000 & echo $! >child; echo $$ >parent; wait'

family_is_gone() {
  is_gone "$(<parent)" && is_gone "$(<child)"
}

# The samples and losses of a closing line must be those of the stream.
closing_line_agrees() {
  grep -x "pcap-rec: $(count_samples "$1") samples, $(count_lost "$1") lost, $(stat -c %s "$1") bytes .*" "$2"
}

@test "the command's status is passed on" {
  run -7 pcap-rec -o out.data -- sh -c 'exit 7'
  run -137 pcap-rec -o out.data -- sh -c 'kill -KILL $$'
}

@test "a command that cannot start gives 127 or 126, and replaces no recording" {
  echo precious >out.data
  run -127 pcap-rec -o out.data -- ./absent
  [[ $output == *"cannot run ./absent: No such file"* ]]
  run -126 pcap-rec -o out.data -- ./out.data
  [[ $(<out.data) == precious && -z $(find . -name '.pcap-rec*') && ! -e out.data.old ]]
}

@test "the command's output stays out of the stream" {
  pcap-rec -- echo hello >out.data 2>said
  grep -x hello said
  pevt-decode out.data >/dev/null
  pcap-rec -o /dev/stdout -- echo hello | pevt-decode >/dev/null
  echo hello | pcap-rec -o out.data -- cat | expect hello
}

@test "the closing line gives samples, losses and bytes" {
  pcap-rec -o out.data -- ./subject spin 30 2>said
  closing_line_agrees out.data said
}

@test "-o keeps the old file, and recordings are private" {
  umask 022
  echo precious >out.data
  pcap-rec -o out.data -- true
  pcap-rec -d --call-graph none -- true >redirected.data
  [[ $(<out.data.old) == precious && $(stat -c %a out.data redirected.data | uniq) == 600 ]]
}

@test "raw frames are not written to a terminal" {
  needs script
  run -2 script -qec 'pcap-rec -- touch ran' /dev/null
  [[ $output == *terminal* && $output != *PERFILE* && ! -e ran ]]
}

# bats test_tags=threads
@test "SIGINT and SIGTERM end the recording and the command's family" {
  for case in INT:130 TERM:143; do
    rm -f out.data
    start env --default-signal=INT pcap-rec -o out.data -- sh -c "$FAMILY" 2>said
    eventually has_samples out.data '.comm == "subject"'
    kill "-${case%:*}" $!
    status_of $!
    ((status == ${case#*:}))
    family_is_gone
    closing_line_agrees out.data said
  done
}

@test "the command keeps the signals that were ignored, and no others" {
  for signals in CHLD,PIPE,XFSZ,USR2,HUP QUIT; do
    local launch=(env --default-signal "--ignore-signal=$signals")
    "${launch[@]}" grep -E '^Sig(Ign|Blk)' /proc/self/status >alone
    "${launch[@]}" pcap-rec -q -o out.data -- grep -E '^Sig(Ign|Blk)' /proc/self/status | diff alone -
  done
}

@test "SIGUSR2 does not end a recording" {
  # shellcheck disable=SC2016 # the command's shell expands it
  pcap-rec -o out.data -- sh -c 'kill -USR2 $PPID; ./subject spin 30'
  has_samples out.data '.stack[0].sym == "spin"'
}

@test "a daemon that the command leaves behind is named, and left running" {
  pcap-rec -q -o out.data -- sh -c 'sleep 20 & echo $! >pid' 2>said 3>&-
  kill "$(<pid)"
  grep -E "left .* \($(<pid)\) running.* -p $(<pid) --children" said
  pcap-rec -q -o out.data -- sh -c 'sleep 0.01 & wait' 2>said
  run ! grep running said
}

@test "a command gets time to end in its own way" {
  start pcap-rec -o out.data -- sh -c 'trap "sleep 1.3; exit 5" TERM; touch ready; sleep 600 & wait'
  eventually test -e ready
  kill $!
  status_of $!
  ((status == 5))
}

@test "a second signal ends everything" {
  start pcap-rec -o out.data -- sh -c 'trap "touch asked" TERM; echo $$ >pid; while :; do sleep 1; done'
  eventually test -s pid
  kill $!
  eventually test -e asked
  sleep 0.2
  kill $!
  status_of $!
  ((status == 143))
  is_gone "$(<pid)"
}

@test "after SIGKILL the file holds the samples of a target that had fallen silent" {
  start pcap-rec -e page-faults:u -c 1 --call-graph none -o out.data -- \
    sh -c './subject faults 30; exec sleep 600'
  all_arrived() { (($(count_samples out.data '.stack[0].sym == "touch_pages"') >= 30)); }
  eventually all_arrived
  kill -KILL $!
  status_of $!
  run -3 pevt-decode out.data
  [[ $output == *"stops before its end"* ]]
}

# bats test_tags=threads
@test "the last samples before a silence get through psym" {
  mkfifo stream
  start psym -o named stream
  start pcap-rec -F 99 -o stream -- sh -c './subject spin; exec sleep 600'
  eventually grep -q '"type":"exit"' named
  grep -q '"sym":"spin"' named
}

# bats test_tags=threads
@test "a full disk gives status 1 and a readable file" {
  run -1 prlimit --fsize=100000 pcap-rec --no-cache -o out.data -- sh -c "$FAMILY"
  [[ $output == *"cannot write out.data: File too large"* ]]
  family_is_gone
  run -3 pevt-decode out.data
  [[ $output == *"stops before its end"* ]]
  has_samples out.data
  run -1 pcap-rec -o /dev/full -- touch ran
  [[ $output == *"No space left"* && ! -e ran ]]
}

# bats test_tags=threads
@test "no child is left when the reader goes away" {
  pcap-rec -- sh -c "trap '' TERM; $FAMILY" 2>said | head -c 50000 >/dev/null
  family_is_gone
  run ! grep -v 'kernel frames' said
  pcap-rec -- sh -c 'echo $$ >pid; exec sleep 600' | eventually test -s pid
  is_gone "$(<pid)"
}

@test "a reader that is the recorder's own child is spared" {
  bash -c 'exec pcap-rec --duration 0.2 -o >(sleep 1.5; cat >out.data; touch finished) -- sleep 600'
  eventually test -e finished
  pevt-decode out.data >/dev/null
}

# bats test_tags=threads
@test "a slow reader costs samples but no maps, and every drop is counted" {
  pcap-rec -e page-faults:u -c 1 --call-graph fp -m 16M --buffer-size 64K -- \
    sh -c './subject faults 50000; ./subject-fp spin 1; touch finished' 2>said |
    { eventually test -e finished && cat >out.data; }
  closing_line_agrees out.data said
  local lost
  lost=$(count_lost out.data)
  ((lost > 0 && lost + $(count_samples out.data) > 50000))
  pbuildid subject-fp >id
  pbuildid out.data | grep -Fxf id
  { psym out.data 2>psym.said | pfold >/dev/null; } 2>pfold.said
  grep "$lost" psym.said
  grep "$lost" pfold.said
}

@test "what overflows a ring is counted, to the very end" {
  pcap-rec -e page-faults:u -c 1 -m 16 -o out.data -- ./subject faults 20000 2>said
  closing_line_agrees out.data said
  local total=$(($(count_lost out.data) + $(count_samples out.data)))
  ((total >= 20000 && total < 20500))
}
