#!/usr/bin/env bats
# Real Node, Python and Java.

load jit

PROGRAMS=$ROOT/tests/programs/jit
AGENT=$BIN/../lib/perfpipe/libperfpipe-jvmti.so

setup_file() {
  if command -v javac >/dev/null; then
    javac --release 17 -d "$BATS_FILE_TMPDIR" "$PROGRAMS/Chain.java"
  fi
}

setup() {
  enter_scratch
  needs_perf_events
  export CLASSPATH=$BATS_FILE_TMPDIR
}

teardown() {
  touch stop
  [[ ! -e named.ndjson ]] || jq -r '"/tmp/perf-\(.pid).map"' named.ndjson | sort -u | xargs rm -f
}

# places_of NAME: the files and lines that `psym --lines` gives a function, the commonest first.
places_of() {
  psym --lines out.data | jq -r --arg name "$1" '.stack[]? | select(.sym == $name) | "\(.file):\(.line)"' |
    sort | uniq -c | sort -rn | awk '{ print $2 }'
}

@test "Node: --jit names each function while addresses are reused, and leaves no files" {
  needs node
  live --jit -- node --expose-gc --no-turbo-inlining "$PROGRAMS/phases.js"
  never '^P(\d);.*leaf(?!\1)\d'
  same_from_file
  pfold --managed --weight samples named.ndjson >folded
  for phase in 0 1 2 3; do
    share_at_least 5 "^P$phase;.*Module._compile;[(]anonymous phases.js:1[)];drive;leaf$phase\$" folded
  done
  places_of drive | grep -Fx "$PROGRAMS/phases.js:3"
  # The loop is on the line after the function's first, which follows two lines of V8's own.
  places_of leaf3 | sed -n '1s/.*://p' | expect 4
  find . -maxdepth 1 -name 'jit-*' -o -name '*.log' | expect_nothing
}

@test "Node: names outlast a kill, and the files that the user asked for stay" {
  needs node
  live --jit -- node --prof --perf-prof --expose-gc "$PROGRAMS/phases.js" die
  never '^P(\d);.*leaf(?!\1)\d'
  share_at_least 5 '^P3;.*;leaf3$' folded
  ls jit-*.dump isolate-*.log
}

@test "Python: --jit gives whole stacks, and --managed keeps the native code that they call" {
  needs python3.12 python3.13
  for python in python3.12 python3.13; do
    live --jit -- "$python" "$PROGRAMS/chain.py" fork
    same_from_file
    pfold --managed --weight samples named.ndjson >folded
    share_at_least 60 "^$python;<module>;Chain.outer;leaf" folded
    share_at_least 10 ';Chain.outer;leaf;.*deflate' folded
    never ';leaf.*_PyEval_EvalFrameDefault'
    jq -r '.stack[]? | select(.sym == "leaf").file' named.ndjson | sort -u | expect "$PROGRAMS/chain.py"
    cp named.ndjson "$python.ndjson"
  done
  pfold --top python3.1?.ndjson | awk '$3 == "leaf" { print $NF }' | expect chain.py
}

@test "Python: its own jitdump gives whole stacks live" {
  needs python3.13
  live -- python3.13 -X perf_jit "$PROGRAMS/chain.py"
  jq -r '.path // empty | select(test("^/tmp/jit-"))' named.ndjson | xargs rm
  share_at_least 60 ';_start;.*;<module>;.*;Chain.outer;.*;leaf;' folded
}

@test "Java: --jit gives inlined methods and their lines" {
  needs javac java21
  for java in java java21; do
    live --jit -- "$java" Chain
    same_from_file
    share_at_least 40 ';Chain.outer;Chain.middle;Chain.leaf$' folded
    pfold --annotate named.ndjson | grep -c 'Chain.leaf_\[i\]'
    places_of Chain.leaf | sed -n 1p | expect Chain.java:9
    never '\?'
  done
  psym --params out.data | grep -c '"sym":"Chain.leaf(long)"'
}

@test "Java: the agent can be loaded into a JVM that runs, and that keeps no frame pointers" {
  needs javac jcmd
  java -XX:-Inline Chain stop >said &
  jvm=$!
  eventually grep -q running said
  jcmd "$jvm" JVMTI.agent_load "$(realpath "$AGENT")" "$PWD" | grep 'return code: 0'
  live -p "$jvm" --duration 1
  share_at_least 40 ';call_stub;[^;]*;Chain.outer;Chain.middle;Chain.leaf$' folded
  touch stop
  await "$jvm"
}

@test "Java: names from a snapshot are doubtful, and missing callers are marked" {
  needs javac
  live -- java -XX:-Inline -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Chain
  share_at_least 40 ';Chain.leaf[?]$' folded
  never 'Chain\.leaf[; ]|(StubRoutines|call_stub)[^;]*;Chain\.leaf'
  grep -q '"doubtful":true' named.ndjson
  grep -q 'doubtful names.*pcap-rec --jit' summary
  run -1 psym --strict out.data
}

@test "without --jit, the summary names the runtime and the fix" {
  needs javac node python3.12
  live -- python3.12 "$PROGRAMS/chain.py"
  grep -q 'in Python.*pcap-rec --jit.*python -X perf' summary
  live -- node --expose-gc "$PROGRAMS/phases.js"
  grep -q 'in Node.*pcap-rec --jit.*node --perf-basic-prof' summary
  live -- java Chain
  grep -q 'in Java.*pcap-rec --jit.*jcmd PID JVMTI.agent_load /' summary
  run -1 grep node summary
}
