# Writes NDJSON as psym would, for tests of the views.

# sample 'ROOT;...;LEAF' [JQ]: JQ is an object of fields to set, or a filter that edits the sample.
sample() {
  jq -nc --arg names "$1" '
    {type: "sample", event: "cpu-clock", comm: "app", pid: 7, tid: 7, period: 1,
     stack: ($names | split(";") | reverse | map({ip: "0x1", sym: ., dso: "/opt/app"}))}
    | . as $plain | ('"${2:-.}"') | if has("type") then . else $plain + . end'
}

# attr EVENT...
attr() {
  printf '{"type":"attr","event":"%s"}\n' "$@"
}

# The rows of a --top table, with single spaces and without the columns that follow the names.
table() {
  cut -f1 | awk '!/^#/ { $1 = $1; print }'
}
