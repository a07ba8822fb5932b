#!/usr/bin/env bats
# What perfpipe(7) promises of every filter.

load common

SAMPLE='{"type":"sample","event":"e","comm":"app","pid":1,"tid":1,"period":5,"mode":"user","stack":[{"ip":"0x1","sym":"f"}]}'

samples() {
  awk -v count="$1" -v line="$SAMPLE" 'BEGIN { while (count--) print line }'
}

catches_interrupts() {
  (($(awk '/^SigCgt/ { print "0x" $2 }' "/proc/$1/status") & 2))
}

is_gone_after_interrupt() {
  kill -INT "$1" || true
  is_gone "$1"
}

@test "with no input at all, the message says how to get some" {
  run -1 psym </dev/null
  [[ $output == "psym: "*"no perf.data"*"pcap-rec"* ]]
}

@test "someone else's ./perf.data is read only with -f" {
  samples 1 >perf.data
  pfold </dev/null | expect "app;f 5"
  chown 12345 perf.data || skip "only root can give a file away"
  run -1 pfold </dev/null
  [[ $output == *"-f"* ]]
  pfold -f </dev/null | expect "app;f 5"
}

@test "operands, -i and - are all read, in order" {
  samples 1 >'[a,b]'
  samples 2 | pfold '[a,b]' -i '[a,b]' - | expect "app;f 20"
}

@test "input from the wrong stage shows the missing command" {
  echo '{"type":"sample","callchain":["0x1"]}' >decoded
  run -1 pfold decoded
  [[ $output == *"psym decoded | pfold"* ]]
  run -1 pevt-decode decoded
  [[ $output == *"psym decoded"* ]]
  gzip decoded
  run -1 pfold decoded.gz
  [[ $output == *"psym decoded.gz | pfold"* ]]
  : >empty
  run -1 psym empty
  [[ $output == *"empty is empty"*"pcap-rec"* ]]
}

@test "a note above the events is damage, and the events are still read" {
  { echo '# from web1' && samples 2; } >noted
  run -3 --separate-stderr pfold noted
  [[ $output == "# perfpipe: incomplete"*$'\napp;f 10' ]]
  # shellcheck disable=SC2154 # set by run
  [[ $stderr == *"noted is damaged at line 1"* ]]
}

@test "a failed run leaves the output file as it was, and an input is never the output" {
  samples 1 | tee in >out
  run -1 psym -o out missing
  run -2 psym -o in in
  cmp in out
  echo '{"type":"x"}' | psym -o out
  [ "$(cat out)" = '{"type":"x"}' ]
}

@test "usage errors give 2, write errors 1, and a closed pipe nothing" {
  samples 20000 >in
  run -2 psym --no-such-option
  run -1 psym -o /dev/full in
  [[ $output == *"No space left"* ]]
  run -0 bash -o pipefail -c 'psym in | head -c 1'
  [ "$output" = "{" ]
}

@test "damage names its line, loses nothing else and reaches the last stage" {
  { samples 2 && echo "${SAMPLE:0:40}" && samples 1; } >in
  run -3 psym -o out in
  [[ $output == *"in is damaged at line 3"* ]]
  run -3 --separate-stderr pfold out
  [[ $output == "# perfpipe: incomplete"*$'\napp;f 15' ]]
}

@test "NDJSON as jq, editors and Windows leave it folds the same" {
  samples 3 | psym >clean
  jq . clean >pretty
  jq -cS . clean >sorted
  jq -j tojson clean >joined
  { printf '\xef\xbb\xbf\r\n' && sed 's/$/\r\n/' pretty; } >windows
  iconv -t UTF-16 clean >powershell
  head -c -1 clean >unended
  for file in pretty sorted joined windows powershell unended; do
    pfold $file | expect "app;f 15"
    psym <$file | cmp - clean
  done
}

@test "a line past the limit is refused within a small address space" {
  [ -z "${PERFPIPE_SANITIZED:-}" ] || skip "sanitizers reserve terabytes"
  run -3 bash -c '{ echo -n "{\"a\":"; tr "\0" 1 </dev/zero; } | (ulimit -v 1000000; psym)'
  [[ $output == *"limit of 32 MiB"* ]]
}

@test "what the input says cannot steer a terminal" {
  run -3 psym <<<'{"type":"damage","cause":"\u001b[2J\u009b"}'
  [[ $output != *$'\e'* && $output != *$'\xc2\x9b'* ]]
}

@test "stack copies make their file private, through a redirect too" {
  needs_perf_events
  umask 022
  pcap-rec -e cpu-clock:u -- awk 'BEGIN { for (; i < 2e6; i++); }' | pevt-decode >decoded
  [ "$(stat -c %a decoded)" = 600 ]
}

@test "a live filter passes each line on without waiting for more" {
  mkfifo pipe
  psym -o out pipe 3>&- &
  {
    samples 1
    eventually test -s out
  } >pipe
  await $!
}

# bats test_tags=threads
@test "after one Ctrl-C a filter drains its pipe and exits 130; a second ends it" {
  mkfifo pipe
  env --default-signal=INT pfold -o out pipe 3>&- &
  {
    eventually catches_interrupts $!
    kill -INT $!
    samples 2
  } >pipe
  status_of $!
  [ "$status" = 130 ]
  [ "$(cat out)" = "app;f 10" ]

  env --default-signal=INT pfold -o none pipe 3>&- &
  {
    eventually catches_interrupts $!
    eventually is_gone_after_interrupt $!
  } >pipe
  [ ! -s none ]
}

@test "Ctrl-C on a whole pipeline still gives the profile" {
  needs_perf_events
  # In a group of its own, with interrupts enabled, as a shell would start it.
  set -m
  bash -c 'trap : INT; pcap-rec -- sh -c "while :; do :; done" | psym | tee named | pfold >out' \
    2>log 3>&- &
  set +m
  eventually grep -qs '"sample"' named
  # Unlike our filters, tee would die at once. The others go from last to first, so that none has
  # finished before its signal comes.
  for name in pfold psym pcap-rec sh; do
    for pid in $(pgrep -g $! -x $name); do kill -INT "$pid" || :; done
  done
  status_of $!
  [ "$status" = 130 ]
  grep -q '^sh;' out
}

# bats test_tags=threads
@test "a long read shows a bar on a terminal, from the first stage alone" {
  needs script
  samples 60000 >in
  script -qec 'psym in | (sleep 1; cat) | pfold >out' terminal >/dev/null </dev/null
  grep -qE 'psym: \[#*-*\] +[0-9]+% .*B/s .* left' terminal
  run -1 grep 'pfold:' terminal
  run -0 bash -o pipefail -c 'psym in | (sleep 1; cat >/dev/null)'
  [ -z "$output" ]
}
