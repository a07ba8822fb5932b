# Loaded by every test file. Each test runs in its own empty folder, with its own object store and
# with no debuginfod server. Test files run side by side.
#
# Write `tool | expect TEXT` and not `[ "$(tool)" = TEXT ]`, which does not see the tool fail.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BIN=${PERFPIPE_BIN:-$ROOT/build/bin}
export ROOT BIN PATH="$BIN:$PATH" DEBUGINFOD_URLS=
: "${BATS_TEST_TIMEOUT:=180}"

setup() {
  enter_scratch
}

enter_scratch() {
  cd "$BATS_TEST_TMPDIR" || return
  export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
  set -o pipefail
  exec </dev/null  # GNU parallel leaves a pipe there, which a tool would take for its input
}

# compiled SOURCE [FLAG...]: prints the path of that program of tests/programs, which a run of the
# tests compiles once.
compiled() {
  local name=${1##*/} compiler=gcc
  local program=$BATS_SUITE_TMPDIR/${name%.*}
  [[ $1 == *.c ]] || compiler=g++
  (
    flock 9
    [ -e "$program" ] || "$compiler" "$ROOT/tests/programs/$1" "${@:2}" -o "$program"
  ) 9>"$program.lock" && echo "$program"
}

# may_sample user|kernel|cpu|breakpoint: gives status 77 and the reason if the kernel refuses.
may_sample() {
  "$(compiled may_sample.c)" "$1"
}

# needs_perf_events [KIND]: skips the test where the kernel refuses such events.
# shellcheck disable=SC2120 # most tests need no particular kind
needs_perf_events() {
  local reason refusal=0
  reason=$(may_sample "${1:-user}") || refusal=$?
  ((refusal != 77)) || skip "$reason"
  return "$refusal"
}

# needs PROGRAM...
needs() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
}

# needs_x86 REASON
needs_x86() {
  [[ $HOSTTYPE == x86_64 ]] || skip "$1"
}

# expect TEXT: stdin is exactly that.
expect() {
  diff <(echo "$1") -
}

# on_terminal COLUMNS LINES COMMAND: prints what stays on the screen. A slow machine draws a progress
# bar even for a small file, and that is gone again by then.
on_terminal() {
  needs script
  TERM=xterm script -qec "stty cols $1 rows $2; $3" /dev/null </dev/null |
    sed -E 's/\r\x1b\[K([^\r]* left\r)?//g; s/\r//g'
}

expect_nothing() {
  diff /dev/null -
}

# eventually COMMAND...: retries it for up to 30 seconds.
eventually() {
  local deadline=$((SECONDS + 30))
  until "$@" 2>/dev/null; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && return 1; }
    sleep 0.02
  done
}

is_gone() {
  [[ ! -e /proc/$1 ]] || grep -qs '^State:.Z' "/proc/$1/status"
}

# await PID: gives the status of a background command, which must end soon.
await() {
  eventually is_gone "$1" || kill -KILL "$1"
  wait "$1"
}

# status_of PID: awaits a background command and sets $status.
# shellcheck disable=SC2034 # the tests read it
status_of() {
  status=0
  await "$1" || status=$?
}

# perf, with its build-id cache inside the test's folder.
perf() {
  command perf --buildid-dir "$BATS_TEST_TMPDIR/perf-cache" "$@"
}

# share_at_least PERCENT REGEX FOLDED_FILE: that much of the weight is on matching stacks.
share_at_least() {
  LC_ALL=C PATTERN=$2 awk -v least="$1" '
    { weight = $NF; total += weight; sub(/ [0-9]+$/, "") }
    $0 ~ ENVIRON["PATTERN"] { matched += weight }
    END { exit !(total > 0 && 100 * matched >= least * total) }' "$3" && return
  echo "under $1% of these match $2:"
  head -n 20 "$3"
  return 1
}
