#!/usr/bin/env bats
# A history in two shards of ClickHouse, which this file starts on loopback.

load common
load streams
load history

shards() {
  "$ROOT/tests/support/clickhouse-shards" "$1" "$BATS_FILE_TMPDIR/shards" "${@:2}"
}

setup_file() {
  shards start
}

teardown_file() {
  shards stop
}

setup() {
  enter_scratch
  export HOME=$PWD XDG_STATE_HOME=$PWD/state no_proxy='*'
  unset CLICKHOUSE_USER CLICKHOUSE_PASSWORD
  DATABASE=test$BATS_TEST_NUMBER
  URL=$(<"$BATS_FILE_TMPDIR/shards/1/url") OTHER_URL=$(<"$BATS_FILE_TMPDIR/shards/2/url")
  PLACE="$URL/?database=$DATABASE"
  for url in "$URL" "$OTHER_URL" "$URL"; do phistory init "$url/?database=$DATABASE" --cluster fleet; done
}

teardown() {
  [ -z "${PROXY_PID-}" ] || kill "$PROXY_PID"
}

# proxy FAULT [CERTIFICATE]: sets PROXIED, a place that leads to PLACE.
proxy() {
  [ -z "${PROXY_PID-}" ] || kill "$PROXY_PID"
  rm -f proxy.url
  "$ROOT/tests/support/faulty-proxy" "$URL" "$@" >proxy.url 2>/dev/null 3>&- &
  PROXY_PID=$!
  eventually test -s proxy.url
  PROXIED="$(<proxy.url)/?database=$DATABASE"
}

# Six hosts are enough to reach both shards.
fleet() {
  for host in a b c d e f; do windows 3 $host; done
}

# bats test_tags=threads
@test "ClickHouse gives what a folder gives, from either shard, and counts a repeated put once" {
  record_windows
  fleet >in
  for place in "$PLACE" "$OTHER_URL/?database=$DATABASE" history; do phistory put "$place" in real; done
  folds_as "$PLACE" in real
  for command in get 'get --step 1m' 'get --label unit=redis.service' list; do
    # shellcheck disable=SC2086 # they are words
    phistory $command "$PLACE" | cmp - <(phistory $command history)
  done
  for url in "$URL" "$OTHER_URL"; do
    curl -sf "$url" -d "SELECT count() > 0 FROM $DATABASE.windows_local" | expect 1
  done
}

@test "ClickHouse answers by label, event and time, with or without a cluster" {
  answers_questions "$PLACE"
  phistory init "$URL/?database=alone"
  answers_questions "$URL/?database=alone"
  run -1 phistory init "$PLACE"
  run -1 phistory init "$PLACE" --cluster "no'ne"
}

@test "puts that are killed, or whose request or reply is lost, leave each window whole and once" {
  windows 100 >in
  kill_puts in "$PLACE"
  holds_whole_windows "$PLACE" in
  for fault in cut-request lose-reply; do
    proxy $fault
    phistory put "$PROXIED" in || phistory put "$PROXIED" <(true)
    grep -x $fault proxy.url
  done
  phistory put "$PLACE" <(true)
  folds_as "$PLACE" in
  find state -type f | expect_nothing
}

# bats test_tags=threads
@test "while a shard is away a get fails, and windows wait in a bounded spool" {
  fleet >in
  windows 60 a >many
  phistory init "$URL/?database=small" --cluster fleet
  phistory init "$OTHER_URL/?database=small" --cluster fleet
  shards stop 2
  run -1 phistory put "$PLACE" in
  [[ $output == *'18 windows left in'* ]]
  run -1 phistory put "$URL/?database=small" --spool bounded --spool-size 16K many
  [[ $output == *'dropped; their samples count as lost'* ]]
  run -1 --separate-stderr phistory get "$PLACE"
  [ -z "$output" ]
  stat -c %a bounded/* | expect 700
  find bounded -type f -printf '%s\n' | jq -se 'add <= 16384'

  shards start 2
  phistory put "$PLACE" <(true)
  folds_as "$PLACE" in
  phistory put "$URL/?database=small" --spool bounded <(true)
  total='map(.count, .lost_samples, .losses.lost_samples) | add'
  phistory get "$URL/?database=small" | jq -s "$total" | expect "$(jq -s "$total" many)"
}

@test "credentials come from the environment or .netrc, and reach no message" {
  CLICKHOUSE_USER=keeper CLICKHOUSE_PASSWORD='open sesame' phistory list "$PLACE"
  CLICKHOUSE_USER=keeper CLICKHOUSE_PASSWORD=hunter2 run -1 phistory list "$PLACE"
  [[ $output != *hunter2* ]]
  echo 'machine 127.0.0.1 login keeper password hunter2' >.netrc
  run -1 phistory list "$PLACE"
  echo 'machine 127.0.0.1 login keeper password "open sesame"' >.netrc
  phistory list "$PLACE"
  for place in "${URL/\/\////keeper:hunter2@}" "$URL/?password=hunter2"; do
    run -2 phistory list "$place"
    [[ $output != *hunter2* ]]
  done
}

@test "a certificate is checked" {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem 2>/dev/null
  cat key.pem certificate.pem >both.pem
  proxy tls both.pem
  run -1 phistory list "$PROXIED"
  [[ $output == *certificate* ]]
  phistory list "$PROXIED" --cacert certificate.pem
}
