# Helpers for the tests of generated code.

load common

RECORD=(pcap-rec -q -e cpu-clock:u -F 499)

# live ARGUMENT...: records through a pipe, and leaves `folded`, `named.ndjson`, `summary` and
# `out.data`. Whatever the command's status is, the tools' must be 0.
live() {
  { "${RECORD[@]}" "$@" || (($? == 137)); } | tee out.data | psym 2>summary >named.ndjson
  pfold --weight samples named.ndjson >folded
}

# The recording in `out.data` gives the same stacks that it gave live.
same_from_file() {
  psym out.data | pfold --weight samples | diff folded -
}

# never REGEX: no stack matches it.
never() {
  run -1 grep -P "$1" folded
}
