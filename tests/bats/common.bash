# Loaded by every test file. Each test runs in its own empty folder, with its own object store and
# with no debuginfod server.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BIN=${PERFPIPE_BIN:-$ROOT/build/bin}
export ROOT BIN PATH="$BIN:$PATH" DEBUGINFOD_URLS=

setup() {
  enter_scratch
}

enter_scratch() {
  cd "$BATS_TEST_TMPDIR" || return
  export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
  set -o pipefail
}

# Skips the test, with the recorder's own reason, where the kernel forbids perf events.
needs_perf_events() {
  local reason
  reason=$(pcap-rec -e cpu-clock:u --no-cache -o /dev/null -- true 2>&1) || skip "$reason"
}

# needs PROGRAM...
needs() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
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
