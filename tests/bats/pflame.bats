#!/usr/bin/env bats
# pflame's picture as a file. tests/browser has what happens when it is opened.

load common
load streams

setup() {
  enter_scratch
  needs xmllint
  printf 'app;main;parse 3000\napp;main;draw 1000\n' >in
}

# box NAME ATTRIBUTE FILE: of the first box with that name.
box() {
  xmllint --xpath "string(//*[starts-with(*[1], '$1 (')]/*[2]/@$2)" "$3"
}

@test "boxes are as wide as their weight, with weight and percent in the tooltip" {
  pflame --title 'My <app>' --unit ns in >out.svg
  grep -qF '<title>parse (3,000 ns, 75.00%)</title>' out.svg
  grep -qF '<title>all (4,000 ns, 100.00%)</title>' out.svg
  [ "$(xmllint --xpath 'string(//*[@id="title"])' out.svg)" = 'My <app>' ]
  [ "$(box all width out.svg) $(box parse width out.svg) $(box draw width out.svg)" = '1167.00 875.00 291.00' ]
}

@test "the picture does not depend on the order of the input" {
  pflame in >one.svg
  tac in | pflame | cmp - one.svg
}

@test "--icicle hangs from the root, and --reverse merges from the leaves" {
  pflame in >flame.svg
  pflame --icicle in >icicle.svg
  pflame --reverse in >reverse.svg
  (($(box parse y flame.svg) < $(box main y flame.svg)))
  (($(box parse y icicle.svg) > $(box main y icicle.svg)))
  (($(box draw y reverse.svg) > $(box main y reverse.svg)))
  [ "$(grep -c '<title>main (' reverse.svg)" = 2 ]
}

@test "each kind of code has its own colours, which are the same in every graph" {
  for mark in '' '_[k]' '_[i]' '_[j]'; do
    echo "f$mark 1" | pflame >alone.svg
    echo "other;g;f$mark 7" | pflame in - >among.svg
    [ "$(box f fill alone.svg)" = "$(box f fill among.svg)" ]
    box f fill alone.svg >>fills
  done
  [ "$(xmllint --xpath 'normalize-space(//*[@id="legend"])' among.svg)" = 'user JIT' ]
  [ "$(grep -o '#......' fills | sort -u | wc -l)" = 4 ]
}

@test "without marks, what is above a kernel entry point is coloured as the kernel" {
  echo 'read;entry_SYSCALL_64;vfs_read 1' | pflame >plain.svg
  echo 'read;entry_SYSCALL_64_[k];vfs_read_[k] 1' | pflame | cmp - plain.svg
}

@test "a long C++ name is shortened to its telling part" {
  name="std::map<$(printf 'std::basic_string<char>, %.0s' {1..9})int>::find(int const&)"
  printf '%s 1\nother 3\n' "$name" | pflame >out.svg
  grep -qF '>std::map&lt;…&gt;::find(…)</text>' out.svg
}

@test "names stay text, whatever they hold" {
  printf 'a\0b;</script><script>alert(1)</script>;]]>;\x01\x1b;\xff\xed\xa0\x80;\xef\xbf\xbf;&amp"'"'"' 1\n' >odd
  pflame --title $'</text>\x02' --unit '"><x' odd >out.svg
  [ "$(xmllint --xpath 'count(//*[local-name()="script"])' out.svg)" = 1 ]
  [ "$(xmllint --xpath 'count(//*[@data-node])' out.svg)" = 8 ]
  [ -n "$(box ']]>' fill out.svg)" ]
}

@test "--diff compares shares, and shows what vanished and what is new" {
  printf 'main;same 25\nmain;less 40\nmain;more 15\nmain;gone 20\n' >before
  printf 'main;same 250\nmain;less 100\nmain;more 550\nmain;born 100\n' >after
  pflame --diff before after >out.svg
  grep -qF 'same (250 units, 25.00%; was 25.00%, +0.00)' out.svg
  grep -qF 'less (100 units, 10.00%; was 40.00%, -30.00)' out.svg
  grep -qF 'gone (vanished; was 20 units, 20.00%)' out.svg
  grep -qF 'born (100 units, 10.00%; new)' out.svg
  [ "$(box same fill out.svg) $(box less fill out.svg) $(box more fill out.svg)" = '#e8e8e8 #5b9bf0 #f7665a' ]
  [ "$(box gone width out.svg)" = 193.67 ]
}

@test "--diff needs two inputs with stacks in them" {
  : >empty
  run -2 pflame --diff in
  run -1 pflame --diff empty in
  [[ $output == *BEFORE* ]]
}

@test "input from an earlier stage gets the missing commands" {
  sample main >named
  sample main 'del(.comm, .stack)' >decoded
  printf 'PERFILE2\x10\0\0\0\0\0\0\0' >raw
  run -1 pflame named
  [[ $output == *'run: pfold named | pflame' ]]
  for file in decoded raw; do
    run -1 pflame "$file"
    [[ $output == *"run: psym $file | pfold | pflame" ]]
  done
}

@test "a failed run leaves the old picture, and a damaged input still gives one" {
  echo old >out.svg
  run -1 pflame -o out.svg <<<''
  [ "$(cat out.svg)" = old ]
  run -3 pflame -o out.svg <<<$'main 1\nmain;cut'
  xmllint --noout out.svg
}

@test "many stacks, or one very deep, give a bounded number of boxes" {
  seq 100000 | awk '{ print "main;a" $1 % 1000 ";b;c;d;e;f;g;leaf" $1, 1 }' | pflame >wide.svg
  { seq 100000 | paste -sd';' | tr -d '\n'; echo ' 1'; } | pflame >deep.svg
  for file in wide.svg deep.svg; do
    [ "$(xmllint --xpath 'count(//*[@data-node])' "$file")" = 6000 ]
  done
}

@test "zoom and search work in a browser" {
  needs chromium
  timeout 300 /usr/bin/python3 -B "$ROOT/tests/browser/flame_test.py"
}
