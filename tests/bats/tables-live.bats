#!/usr/bin/env bats
# pfold's views of time, on programs that are running.

load common
load streams

teardown() {
  [ ! -S tmux.socket ] || tmux kill-server
  [ -z "${started-}" ] || kill "${started[@]}" 2>/dev/null || true
}

tmux() { command tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux.socket" "$@"; }
redis() { redis-cli -s redis.socket "$@"; }

# The screen is kept in ./screen.
screen_has() {
  tmux capture-pane -p >screen && grep -qE "$1" screen
}

# table_fills LINES REGEX: there is one table, from the first line to about the last.
table_fills() {
  screen_has 'left out' && [ "$(grep -n '^# Time' screen | cut -d: -f1)" = 1 ] &&
    (($(grep -c . screen) >= $1 - 2)) && grep -qE "$2" screen
}

@test "a spike in Redis is found with --interval, and explained with --time and --callers" {
  needs redis-server redis-cli redis-benchmark
  needs_perf_events
  redis-server --port 0 --unixsocket redis.socket --save '' --enable-debug-command yes >/dev/null 3>&- &
  server=$!
  started=("$server")
  eventually redis debug populate 400000
  redis-benchmark -s redis.socket -c 2 -t get -l -q >/dev/null 2>&1 3>&- &
  started+=($!)
  is_under_load() { redis client list | grep -c cmd=get; }
  eventually is_under_load
  pcap-rec -q -o perf.data -p "$server" 3>&- &
  recorder=$!
  started+=("$recorder")
  eventually test -s perf.data
  sleep 0.8
  redis keys '*' >/dev/null
  sleep 0.5
  kill -INT "$recorder"
  await "$recorder"
  psym perf.data >named

  # The spike is where a function leads that did not run before it.
  pfold --interval 100ms --json named >intervals
  pfold --top --time ,+0.3 --json named | jq -s 'map(.name)' >usual
  jq -s --slurpfile usual usual 'map(select(.leading[0].name | . and (IN($usual[0][]) | not))) |
    max_by(.leading[0].self)' intervals >spike
  span=$(jq -r '"+\(.from),+\(.to)"' spike)
  pfold --time "$span" --callers "$(jq -r '.leading[0].name' spike)" named | table | grep ' keysCommand$'
}

@test "--every redraws in place, follows the terminal's size, and leaves the whole run after Ctrl-C" {
  needs tmux
  needs_perf_events
  python3 -c 'import json, time
while time.process_time() < 100: json.loads(json.dumps([str(n) for n in range(999)]))' 3>&- &
  started=($!)
  tmux new-session -d -x 100 -y 16 "trap : INT; pcap-rec -p $! | psym | pfold --top --every 500ms; echo status \$?; sleep 100" 3>&-
  eventually table_fills 16 'Object +Symbol'
  first=$(head -n 1 screen)
  is_redrawn() { table_fills 16 Symbol && [ "$(head -n 1 screen)" != "$first" ]; }
  eventually is_redrawn

  tmux resize-window -x 50 -y 10
  eventually table_fills 10 '(Total|Weight) +Symbol'
  tmux resize-window -x 100 -y 20
  eventually table_fills 20 'Object +Symbol'

  tmux send-keys C-c
  eventually screen_has '^status 130'
  tmux capture-pane -p -S -20 | sed -n '/^# The whole run/,$p' | grep -c '% .*% ' | grep -x '1[0-9]'
}

@test "while its input is silent, --every still follows the terminal's size" {
  needs tmux
  mkfifo input
  exec 4<>input
  tmux new-session -d -x 100 -y 10 "pfold --every 1h input" 3>&- 4>&-
  { echo '{"type":"header","version":1}'; sample 'main;first' '{time: 0}'; sample 'main;second' '{time: 3600e9}'; } >&4
  eventually screen_has 'Object +Symbol'
  tmux resize-window -x 30 -y 10
  eventually screen_has 'Total +Symbol'
}

@test "when its input falls silent, --every prints the stretch that it has" {
  mkfifo input
  pfold --every 100ms input >tables 3>&- &
  started=($!)
  exec 4>input
  { echo '{"type":"header","version":1}'; sample 'main;last' '{time: 0}'; } >&4
  eventually grep -q last tables
  exec 4>&-
  await "${started[0]}"
}

@test "--every needs no more memory for ten times the distinct stacks" {
  needs /usr/bin/time
  for samples in 10000 100000; do
    awk -v samples=$samples 'BEGIN {
      for (n = 0; n < samples; n++) {
        printf "{\"type\":\"sample\",\"event\":\"e\",\"comm\":\"app\",\"time\":%d,\"period\":1,\"stack\":[", n
        for (rest = n + 1e5; rest >= 1; rest /= 10) printf "{\"ip\":\"0x1\",\"sym\":\"f%d\"},", rest % 10
        print "{\"ip\":\"0x1\",\"sym\":\"main\"}]}"
      } }' | ASAN_OPTIONS=quarantine_size_mb=0 /usr/bin/time -f %M -o "kilobytes.$samples" pfold --every 1us >tables
    grep -q "Samples: $samples of e" tables
  done
  (($(<kilobytes.100000) < $(<kilobytes.10000) + 3000))
}
