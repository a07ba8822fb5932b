# Which function an address lies in: symbols, PLT stubs, demangling, inlines, lines and Go.
load common
load elf

# assemble FILE [FLAG...]: links the assembly on stdin by itself.
assemble() {
  gcc -nostdlib -Wl,--build-id,-e,0 "${@:2}" -x assembler - -o "$1"
}

@test "symbol and offset agree with objdump at every instruction" {
  build_marked
  objdump -dF -j .text --prefix-addresses --no-show-raw-insn app |
    sed -nE '/nop|xchg|int3/d; s/^[0-9a-f]+ <([^+>]+)(\+(0x[0-9a-f]+))?> \(File Offset: (0x[0-9a-f]+)\).*/\4 \1 \3/p' |
    grep -E ' (main|_ZN4shop4sellEi|_start|frame_dummy) ' >listing
  mapfile -t offsets < <(cut -d' ' -f1 listing)
  ((${#offsets[@]} > 20))
  while read -r _ symbol off; do echo "$symbol $((off))"; done <listing >expected
  recording_of app "${offsets[@]}" | psym --no-inline --no-demangle |
    jq -r 'select(.type == "sample") | .stack[0] | "\(.sym) \(.off)"' | diff expected -
}

@test "among aliases, the one that callers write is chosen" {
  assemble app <<'END'
.macro function name, binding=local, size=1
  .\binding \name; .type \name, @function; .size \name, \size; \name:
.endm
function unsized_and_global, globl, 0;  function sized;                  nop
function weak_and_longer, weak;         function strong, globl;          nop
function local_and_longer;              function global, globl;          nop
function __two_underscores;             function _one;                   nop
function short;                         function longer;                 nop
function SyS_read;                      function sys_read;               nop
function __libc_write, globl;           function write, weak;            nop
function open64, weak;                  function open, weak;             nop
function __GI___inner;                  function __inner;                nop
END
  first=$(($(objdump -dF app | sed -n 's/.*File Offset: \(.*\)):$/\1/p' | head -n 1)))
  mapfile -t offsets < <(seq "$first" $((first + 8)))
  recording_of app "${offsets[@]}" | names | xargs |
    expect "sized strong global _one longer sys_read write open __inner"
}

@test "a gap stays unnamed, and a symbol without a size ends with its section or function" {
  assemble app -Wl,--eh-frame-hdr <<'END'
.type sized, @function; .size sized, 16
sized: .ascii "<inside>"
label: .ascii "<labels>"
       .ascii "<thegap>"
bare:  .ascii "<isbare>"
       .cfi_startproc; .ascii "<hidden>"; .cfi_endproc
last:  .ascii "<islast>"
.section .other, "ax"
       .ascii "<beyond>"
END
  offsets=()
  for mark in inside labels thegap isbare hidden islast beyond; do
    offsets+=("$(offset_of_mark app $mark)")
  done
  recording_of app "${offsets[@]}" | names | sed 's/(.*)/-/' | xargs |
    expect "sized sized - bare - last -"
}

# Every stub that the code calls must be named as the call's target, from its first byte on.
check_plt() {
  echo "with: $*"
  "$@" -O1 -shared -fPIC -nostdlib -fno-builtin -Wl,--build-id calls.c -o app
  local function stub offsets=()
  for function in puts abs getenv; do
    stub=$(objdump -dF --disassemble="calls_$function" app |
      sed -n 's/.*call .*(File Offset: \(.*\))$/\1/p' | tail -n 1)
    offsets+=($((stub)) $((stub + 5)))
  done
  strip app
  recording_of app "${offsets[@]}" | names | xargs |
    expect "puts@plt puts@plt abs@plt abs@plt getenv@plt getenv@plt"
}

@test "PLT stubs are named for every linker and flavour" {
  needs_x86 "these PLT layouts are those of x86"
  needs ld.lld ld.gold ld.mold
  # Taking its address puts getenv's stub in .plt.got.
  cat >calls.c <<'END'
int puts(), abs(), getenv();
int calls_puts() { return puts() + 1; }
int calls_abs() { return abs() + 1; }
int calls_getenv() { return getenv() + 1; }
void* address() { return getenv; }
END
  for linker in bfd gold lld mold; do
    check_plt gcc -fuse-ld=$linker
    check_plt gcc -fuse-ld=$linker -Wl,-z,now
    check_plt gcc -fuse-ld=$linker -fcf-protection
    done
  for linker in bfd gold lld; do
    check_plt gcc -fuse-ld=$linker -m32
  done
  check_plt gcc -fcf-protection -Wl,-z,ibtplt
  check_plt gcc -fcf-protection -m32
  check_plt gcc -fuse-ld=lld -Wl,-z,retpolineplt
  check_plt gcc -fuse-ld=lld -Wl,-z,retpolineplt,-z,now
}

@test "the lazy half of a split PLT is named too" {
  needs_x86 "these PLT layouts are those of x86"
  echo 'int puts(), abs(); int f() { return puts() + abs(); }' |
    gcc -shared -fPIC -nostdlib -fno-builtin -fcf-protection -Wl,--build-id,-z,ibtplt -x c - -o app
  plt=$((0x$(objdump -h app | awk '$2 == ".plt" { print $6 }')))
  recording_of app $plt $((plt + 16)) $((plt + 47)) | names | xargs | expect ".plt puts@plt abs@plt"
}

@test "PLT stubs of ARM binaries are named" {
  needs clang ld.lld
  for layout in "aarch64-linux-gnu 16" "aarch64-linux-gnu 24 -mbranch-protection=bti -Wl,-z,pac-plt" \
    "armv7-linux-gnueabihf 16"; do
    read -ra words <<<"$layout"
    echo 'int puts(void), abs(void); int f() { return puts() + abs(); }' |
      clang --target="${words[0]}" "${words[@]:2}" -w -shared -fPIC -nostdlib -fno-builtin \
        -fuse-ld=lld -Wl,--build-id -x c - -o app
    first=$((0x$(readelf -SW app | sed -n 's/.* \.plt *PROGBITS *[^ ]* \([^ ]*\).*/\1/p') + 32))
    recording_of app $first $((first + words[1] - 4)) $((first + words[1])) | names | xargs |
      expect "puts@plt puts@plt abs@plt"
  done
}

@test "a static program's stub is named after its indirect function" {
  echo 'unsigned long strlen(); int main(int n, char** v) { return strlen(*v); }' |
    gcc -static -fno-builtin -Wl,--build-id -x c - -o app
  stub=$(objdump -dF --disassemble=main app | sed -n 's/.*call .*(File Offset: \(.*\))$/\1/p')
  recording_of app "$stub" | names | expect "strlen@plt"
}

@test "inlined functions are qualified and spelled like symbols" {
  needs clang++
  for compiler in g++ clang++; do
    build_marked $compiler
    names <app.ndjson | expect "$WITH_INLINES"
    names --no-inline <app.ndjson | expect "shop::sell"
  done
}

@test "a lambda that GCC describes inside its function has its inlines" {
  build_marked
  recording_of app $(($(offset_of_mark app lambda) - 8)) | names |
    expect "shop::count()::{lambda()#1}::operator();shop::weigh<double>"
}

@test "--lines gives each frame the place that it has got to" {
  build_marked
  names --lines <app.ndjson | sed 's/[^;]* //g' | expect "marked.cpp:20;marked.cpp:15;marked.cpp:10"
  names --lines --no-inline <app.ndjson | expect "shop::sell marked.cpp:20"
  psym --lines <app.ndjson | jq -r 'select(.stack) | .stack[0].file' |
    expect "$ROOT/tests/programs/marked.cpp"
}

@test "--params keeps parameter lists, and --no-demangle keeps symbols" {
  build_marked
  names --no-inline --params <app.ndjson | expect "shop::sell(int)"
  names --no-inline --no-demangle <app.ndjson | expect "_ZN4shop4sellEi"
}

@test "DWARF names a function whose symbol was discarded" {
  build_marked g++ -Wl,--discard-all
  recording_of app "$(offset_of_mark app static)" | names | expect "tidy"
}

@test "the DWARF of a function that the linker dropped names nothing" {
  cat >dropped.c <<'END'
static inline __attribute__((always_inline)) void phantom(void) { __asm__(".skip 65536"); }
void dropped(void) { phantom(); }
int main(void) { __asm__(".ascii \"<inmain>\""); }
END
  for linker in bfd gold; do
    gcc -O1 -g -ffunction-sections -fuse-ld=$linker -Wl,--gc-sections,--build-id dropped.c -o app
    recording_of app "$(offset_of_mark app inmain)" | names | expect "main"
  done
}

@test "a stripped Go program has names, inlines and lines" {
  needs go
  cat >work.go <<'END'
package main

var sink uint64

func step(x uint64) { sink = x * x }

//go:noinline
func work(x uint64) { step(x) }
func main()         { work(1) }
END
  GOCACHE=$PWD/go-cache CGO_ENABLED=0 go build -o app work.go
  start=$(offset_of_symbol app main.work)
  strip app
  mapfile -t offsets < <(seq "$start" $((start + 11)))
  recording_of app "${offsets[@]}" | names --lines | sort -u |
    expect "main.work work.go:8"$'\n'"main.work work.go:8;main.step work.go:5"
}

@test "a kernel module's code is laid out as the kernel does it, from a compressed file too" {
  gcc -r -nostdlib -Wl,--build-id -x assembler - -o snd.ko <<'END'
.macro function name, size
  .type \name, @function; .size \name, \size; \name: .skip \size
.endm
.text;                                       function play, 20
.section .init.text, "ax";                   function probe, 100
.section .text.unlikely, "ax"; .balign 16;   function fail, 8
END
  id=$(build_id_of snd.ko)
  gzip -k snd.ko && xz -k snd.ko && zstd -q snd.ko
  for file in snd.ko{,.gz,.xz,.zst}; do
    names <<END | xargs | expect "play fail"
{"type":"mmap2","pid":-1,"mode":"kernel","start":"0xffffffffa0000000","len":4096,"build_id":"$id","path":"$PWD/$file"}
{"type":"sample","event":"e","pid":1,"tid":1,"period":1,"mode":"kernel","ip":"0xffffffffa0000013"}
{"type":"sample","event":"e","pid":1,"tid":1,"period":1,"mode":"kernel","ip":"0xffffffffa0000020"}
END
  done
}
