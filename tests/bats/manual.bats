#!/usr/bin/env bats
# The manual's examples run, its options are the tools' own, and the demo works.

# bats file_tags=plain

load common

setup_file() {
  set -o pipefail
  cd "$BATS_FILE_TMPDIR" || return
  export XDG_CACHE_HOME=$PWD/cache
  mkdir start && cd start || return
  gcc -O2 -g "$ROOT/tests/programs/app.c" -o app
  may_sample user || return 0  # each test that needs the recording skips, with the reason
  pcap-rec -o perf.data -- ./app 2>/dev/null
  psym perf.data 2>/dev/null | pfold | tee before.folded >after.folded
}

# Runs each ``` block under EXAMPLES in a folder of its own.
run_examples_of() {
  needs_perf_events
  awk '/^# / { wanted = $0 == "# EXAMPLES" }
       wanted && /^[\t]*```/ { inside = !inside; count += inside; next }
       wanted && inside { gsub(/\\\\/, "\\"); print >("example" count ".sh") }' "$ROOT/man/$1.scd"
  [ -s example1.sh ]
  for example in example*.sh; do
    if grep -q duckdb "$example" && ! command -v duckdb; then continue; fi
    cat "$example"
    cp -a "$BATS_FILE_TMPDIR/start" "$example.d"
    (cd "$example.d" && HOME=$PWD XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache \
      bash -e -o pipefail "../$example" </dev/null >output)
    # It printed something, or made a file.
    [ -n "$(find "$example.d" -type f -newer "$example" -size +0)" ]
  done
}

@test "the examples of pcap-rec(1)" { run_examples_of pcap-rec.1; }
@test "the examples of pevt-decode(1)" { run_examples_of pevt-decode.1; }
@test "the examples of psym(1)" { run_examples_of psym.1; }
@test "the examples of pfold(1)" { run_examples_of pfold.1; }
@test "the examples of pbuildid(1)" { run_examples_of pbuildid.1; }
@test "the examples of pscript(1)" { run_examples_of pscript.1; }
@test "the examples of pannotate(1)" {
  needs_x86 "ptype and pannotate decode only x86-64"
  run_examples_of pannotate.1
}
@test "the examples of ptype(1)" {
  needs_x86 "ptype and pannotate decode only x86-64"
  run_examples_of ptype.1
}
@test "the examples of pflame(1)" { run_examples_of pflame.1; }
@test "the recipes of perfpipe-wall(7)" { run_examples_of perfpipe-wall.7; }
@test "the recipes of perfpipe(7)" { run_examples_of perfpipe.7; }

@test "every option of every tool is in the manual" {
  for tool in "$BIN"/*; do
    cat "$ROOT/man/$(basename "$tool").1.scd" "$ROOT/man/perfpipe.7.scd" >pages
    "$tool" --help | awk '/^  -/ { print $1 }' | tr , '\n' >options
    [ -s options ]
    while read -r option; do
      grep -qF -- "*$option*" pages || { echo "$tool $option" && false; }
    done <options
  done
}

@test "the demo prints where the time went and draws it" {
  needs_perf_events
  mkdir -p build/demo
  ln -s "$BIN" build/bin
  g++ -std=c++20 -O2 -g "$ROOT/demo/concordance.cpp" -o build/demo/concordance
  run -0 "$ROOT/demo/run" build
  [[ $output == *"Open build/demo/flame.svg"* && $output != *"earlier recording"* ]]
  grep -q index_book build/demo/flame.svg
}

@test "where perf events are refused, the demo says why and uses its own recording" {
  mkdir -p build/bin build/demo
  ln -s "$BIN"/{pfold,pflame} build/bin
  printf '#!/bin/sh\necho "pcap-rec: refused" >&2; exit 1\n' >build/bin/pcap-rec
  chmod +x build/bin/pcap-rec
  run -0 "$ROOT/demo/run" build
  [[ $output == "pcap-rec: refused"*"earlier recording"*%* ]]
  grep -q index_book build/demo/flame.svg
}
