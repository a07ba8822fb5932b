# What the tests of both kinds of place share.

# This is 2026-01-01T23:58:00Z, so that a few windows cross an hour and a day.
FIRST_WINDOW=1767311880000

# windows COUNT [HOST [FIRST_START_MS]]: made-up windows of a minute, as psym writes them.
windows() {
  jq -nc --argjson count "$1" --arg host "${2:-web1}" --argjson first "${3:-$FIRST_WINDOW}" '
    {type: "header", version: 1, has_end: true}, {type: "feature", name: "hostname", value: $host},
    {type: "attr", event: "cpu-clock"}, {type: "attr", event: "a-fault"},
    (range($count) as $n | {start_ms: ($first + 60000 * $n), end_ms: ($first + 60000 * ($n + 1))} as $window
     | (range(12) as $i | ["nginx", "redis"][$i % 2] as $app
        | {type: "sample", event: (if $i == 0 then "a-fault" else "cpu-clock" end), comm: $app, pid: $n, tid: $i,
           cgroup_path: "/system.slice/\($app).service", unit: "\($app).service", window: $window,
           container: (if $i == 3 then "ab12" * 16 else null end), period: (1000 * $i + $n + 1), count: ($i + 1),
           truncated: ($i == 4), stack: [{ip: "0x1\($n)10", sym: "f\(($n + $i) % 20)", off: 16, gap: ($i == 5)},
                                         {ip: "0x2", why: "no-symbols", dso: "/lib/z.so"}, {ip: "0x3", sym: "main"}]}),
       {type: "window", losses: {lost_samples: ($n % 2)}} + $window),
    {type: "end"}'
}

# folds_as PLACE FILE...: the place holds those streams, once each.
folds_as() {
  phistory get "$1" >got.ndjson
  pfold "${@:2}" >want.folded
  [ -s want.folded ]
  pfold got.ndjson | cmp - want.folded
}

# record_windows: writes ./real, the windows of a program that runs and sleeps.
record_windows() {
  needs_perf_events
  # shellcheck disable=SC2016 # the inner shell expands it
  pcap-rec -q --off-cpu -o real.data -- sh -c '"$0"; sleep 0.3; "$0"' "$(compiled shares.c -O1 -g -fno-omit-frame-pointer)"
  psym --merge --window 200ms real.data >real
}

# kill_puts FILE PHISTORY_ARGUMENT...: starts to put the file again and again, and is killed each time.
kill_puts() {
  local delay
  for delay in 0.02 0.04 0.06 0.09 0.13 0.2; do
    timeout -s KILL $delay phistory put "${@:2}" "$1" 2>/dev/null || true
  done
}

# holds_whole_windows PLACE FILE: each window that the place has is all of that window in the file.
holds_whole_windows() {
  local sums='[inputs | select(.type == "sample")] | group_by(.window.start_ms)[] | [.[0].window.start_ms, (map(.period) | add)]'
  phistory get "$1" --step 60s | jq -nc "$sums" | sort | comm -23 - <(jq -nc "$sums" "$2" | sort) | expect_nothing
}

# answers_questions PLACE
answers_questions() {
  local place=$1 odd=$'it\'s "../\\`; DROP\n\xff'
  windows 4 web1 >one
  windows 3 ../web2 >two
  phistory put "$place" --label env=prod --label "odd=$odd" one
  phistory put "$place" --label env=test two
  folds_as "$place" one two
  is() { phistory get "$place" "${@:2}" | pfold | diff - <(eval "$1"); }
  is 'pfold one' --label env=prod
  is 'pfold one' --label "odd=$odd"
  is 'pfold two' --label host=../web2
  is 'pfold one two' --label env=prod --label env=test
  is 'true' --label env=prod --label host=../web2
  is 'pfold --systemd-unit nginx.service one two' --label unit=nginx.service
  is "pfold --container $(printf 'ab12%.0s' {1..16}) one two" --label container=ab12ab12ab12
  is 'pfold -e a-fault one two' -e a-fault
  is 'pfold <(windows 2) <(windows 2)' --until 2026-01-02T00:00Z
  is "grep -e '\"attr' -e ':1767312060000,\"end' one | pfold" --since '2026-01-02 01:01+01:00'
  phistory get "$place" | pfold --sort unit,sym 2>/dev/null | table | diff - <(pfold --sort unit,sym one two | table)

  phistory get "$place" | jq 'select(.type == "losses").lost_samples' | expect 3
  phistory get "$place" --step 2m | jq 'select(.type == "sample").window.start_ms' | uniq |
    expect $'1767311880000\n1767312000000'
  phistory list "$place" --label host=../web2 | tr -s ' ' | grep -e env= -e unit=redis | expect \
    "2026-01-01T23:58:00Z 2026-01-02T00:01:00Z 3 env=test
2026-01-01T23:58:00Z 2026-01-02T00:01:00Z 3 unit=redis.service"
  run -2 phistory get "$place" -e cycles
}
