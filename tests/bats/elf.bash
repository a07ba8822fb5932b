# Asks psym about chosen places in a file, through a made-up recording. No perf events are needed.

MAP_START=$((0x100000000))

build_id_of() {
  readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# build_id_place TREE FILE: prints TREE/.build-id/xx/rest, having made its parent.
build_id_place() {
  local id
  id=$(build_id_of "$2")
  mkdir -p "$1/.build-id/${id:0:2}"
  echo "$1/.build-id/${id:0:2}/${id:2}"
}

# offset_of_mark FILE MARK [NTH]: see tests/programs/marked.cpp.
offset_of_mark() {
  grep -obUaF "<$2>" "$1" | sed -n "${3:-1}s/:.*//p"
}

# offset_of_symbol FILE SYMBOL, according to objdump.
offset_of_symbol() {
  echo $(($(objdump -dF "$1" | grep -F "<$2> (File Offset" | sed -n 's/.*Offset: \(.*\)):$/\1/p')))
}

# host_features HOSTNAME
host_features() {
  echo '{"type":"header","version":1}'
  echo "{\"type\":\"feature\",\"name\":\"hostname\",\"value\":\"$1\"}"
}

# map_and_samples PATH IDENTITY OFFSET...: IDENTITY is JSON members that end in a comma.
map_and_samples() {
  local path=$1 identity=$2 offset
  shift 2
  printf '{"type":"mmap2","pid":%d,"tid":1,"time":1000,"start":"0x%x","len":%d,%s"path":"%s"}\n' \
    "${PID:-4194305}" "$MAP_START" "$MAP_START" "\"pgoff\":\"0x0\",\"prot\":\"r-xp\",$identity" "$path"
  for offset; do
    printf '{"type":"sample","event":"e","pid":%d,"tid":1,"time":2000,"period":1,%s"ip":"0x%x"}\n' \
      "${PID:-4194305}" '"mode":"user",' $((MAP_START + offset))
  done
}

# recording_of FILE OFFSET...: made on this host, with the file's build id if it has one.
recording_of() {
  local file=$1 id
  shift
  id=$(build_id_of "$file")
  host_features "$(uname -n)"
  map_and_samples "$(realpath "$file")" "${id:+\"build_id\":\"$id\",}" "$@"
}

# names [PSYM_OPTION...]: a line for each sample on stdin, outermost first, or (WHY) if unnamed.
names() {
  psym "$@" | jq -r 'select(.type == "sample") | .stack | reverse |
    map((.sym // "(\(.why))") + (if .line then " \(.file | sub(".*/"; "")):\(.line)" else "" end)) |
    join(";")'
}

# build_marked [COMPILER [FLAG...]]: builds ./app, and records its deepest mark in app.ndjson.
build_marked() {
  local compiler=${1:-g++}
  "$compiler" -O2 -g -Wl,--build-id "${@:2}" "$ROOT/tests/programs/marked.cpp" -o app
  record_marked
}

# The lambda has a copy of the same mark, so this picks the one just before `direct`.
record_marked() {
  local direct
  direct=$(offset_of_mark app direct)
  recording_of app $((direct - 8)) >app.ndjson
}

export WITH_INLINES='shop::sell;shop::(anonymous namespace)::Scale::read;shop::weigh<unsigned long>'

# Moves app's symbols and DWARF to app.debug.
split_debug_file() {
  objcopy --only-keep-debug "$@" app app.debug
  strip app
}
