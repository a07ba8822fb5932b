#!/usr/bin/env bats
# Installing: by make, from a clone and from the Debian package.
# bats file_tags=plain

load common

TOOLS=(pcap-rec pevt-decode psym pfold pbuildid pscript ptype pannotate pflame phistory)

# A clone of the project as it is now. Its sources are those of the build under test, so it borrows
# that build's objects, except the one that embeds other files.
setup_file() {
  export CLONE=$BATS_FILE_TMPDIR/clone
  local origin=$BATS_FILE_TMPDIR/origin.git
  command -v git >/dev/null || skip "git is not installed"
  git init -q --bare "$origin"
  git --git-dir="$origin" --work-tree="$ROOT" add -A
  git --git-dir="$origin" --work-tree="$ROOT" -c user.name=test -c user.email=test@localhost \
    -c commit.gpgsign=false commit -q --no-verify -m snapshot
  git clone -q "file://$origin" "$CLONE"
  mkdir "$CLONE/build"
  cp -a "$BIN/../units" "$CLONE/build"
  cp -rs "$(realpath "$BIN/../obj")" "$CLONE/build"
  find "$CLONE/build" \( -name '*.d' -o -name flame.o \) -delete
  make_in_clone install PREFIX="$BATS_FILE_TMPDIR/usr local"
}

setup() {
  enter_scratch
  INSTALLED="$BATS_FILE_TMPDIR/usr local"
}

make_in_clone() {
  env -u MAKEFLAGS -u MAKELEVEL -u BUILD make -s -C "$CLONE" CXXFLAGS=-O0 PRECOMPILED= \
    LDFLAGS=-Wl,--strip-debug "$@"
}

# main_pipeline_runs PREFIX: with nothing of the checkout on PATH.
main_pipeline_runs() {
  needs_perf_events
  gcc -O1 -g "$ROOT/tests/programs/shares.c" -o shares
  PATH="$1/bin:/usr/bin:/bin" bash -o pipefail -c 'pcap-rec -- ./shares | psym | pfold | pflame >cpu.svg'
  grep -q '<title>heavy (' cpu.svg
}

# complete_in_bash WORD...: what is offered for the last word.
complete_in_bash() {
  bash -c 'source "$0/share/bash-completion/completions/$1"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    "_perfpipe_${1//-/_}" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"' "$INSTALLED" "$@"
}

@test "installed from a clone, the main pipeline runs elsewhere" {
  main_pipeline_runs "$INSTALLED"
}

@test "install honours DESTDIR, and uninstall removes all of it and nothing else" {
  mkdir -p root/opt/bin
  touch root/opt/bin/other
  make_in_clone install DESTDIR="$PWD/root" PREFIX=/opt
  for tool in "${TOOLS[@]}"; do
    [ -x "root/opt/bin/$tool" ]
    grep -q '^\.TH' "root/opt/share/man/man1/$tool.1"
    [ -s "root/opt/share/bash-completion/completions/$tool" ]
    [ -s "root/opt/share/zsh/site-functions/_$tool" ]
  done
  [ -s root/opt/share/man/man5/perfpipe.5 ]
  [ -s root/opt/share/man/man7/perfpipe.7 ]
  diff -r "$ROOT/schemas" root/opt/share/perfpipe/schemas

  make_in_clone uninstall DESTDIR="$PWD/root" PREFIX=/opt
  [ "$(find root -type f -o -name perfpipe)" = root/opt/bin/other ]
}

@test "the package depends on every library that it loads, and its pipeline runs" {
  needs dpkg-deb dpkg-shlibdeps
  make_in_clone deb
  package=$(echo "$CLONE"/build/perfpipe_*.deb)
  [ "pfold (perfpipe) $(dpkg-deb --field "$package" Version)" = "$(pfold --version)" ]
  dpkg-deb --contents "$package" | sed '\|^.rw.r-.r-. root/root |d' | expect_nothing

  dpkg-deb --extract "$package" root
  depends=" $(dpkg-deb --field "$package" Depends | tr , ' ') "
  for library in libdebuginfod.so.1 $(objdump -p root/usr/bin/* | awk '/NEEDED/ { print $2 }' | sort -u); do
    dpkg --search "*/$(gcc -dumpmachine)/$library" | cut -d: -f1 >>owners
  done
  while read -r owner; do [[ $depends == *" $owner "* ]]; done <owners
  [ -s root/usr/share/zsh/vendor-completions/_psym ]
  [ -s root/usr/share/man/man1/psym.1.gz ]
  main_pipeline_runs "$PWD/root/usr"
}

@test "the installed recorder finds its Java agent, and a build without a JDK has the rest" {
  needs javac
  needs_perf_events
  "$INSTALLED/bin/pcap-rec" --jit -o out.data -- java -version
  psym out.data | grep -c '"path":"[^"]*/jit-[0-9]*.dump"'

  make_in_clone install PREFIX="$PWD/plain" JDK_HEADERS=
  run -0 plain/bin/pcap-rec --jit -o out.data -- java -version
  [[ $output == *'--jit leaves out Java'* ]]
}

@test "each tool's --help has an example, and --version agrees everywhere" {
  version=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
  for tool in "${TOOLS[@]}"; do
    [[ $("$tool" --help) == *$'Example:\n  '*"$tool"* ]]
    "$tool" --version | expect "$tool (perfpipe) $version"
  done
}

@test "bash completes options, their values, files and commands" {
  touch some.data
  [ "$(complete_in_bash pfold --we)" = --weight ]
  [ "$(complete_in_bash pfold --weight '')" = 'period samples' ]
  [ "$(complete_in_bash pfold --weight = s)" = samples ]
  [ "$(complete_in_bash pfold --focus '')" = '' ]
  [ "$(complete_in_bash psym --debug u)" = unwind ]
  [ "$(complete_in_bash psym --merge so)" = some.data ]
  [[ $(complete_in_bash pcap-rec -- pfla) == pflame* ]]
}

@test "zsh completes options and their values for every tool" {
  needs zsh
  for tool in "${TOOLS[@]}"; do
    [[ $(zsh -f "$ROOT/tests/support/complete.zsh" "$INSTALLED" "$tool --vers") == *"<$tool --version >"* ]]
  done
  [[ $(zsh -f "$ROOT/tests/support/complete.zsh" "$INSTALLED" 'pfold --weight sa') == *'<pfold --weight samples >'* ]]
}
