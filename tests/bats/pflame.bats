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

# words ID FILE: the text of the element with that id. notes FILE: those of the notes.
words() {
  xmllint --xpath "normalize-space(//*[@id='$1'])" "$2"
}

notes() {
  xmllint --xpath "//*[starts-with(@class, 'note')]/text()" "$1"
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
  grep -qF 'same (250 units, 25.00%; was 25 units, 25.00%; +0.00 points)' out.svg
  grep -qF 'less (100 units, 10.00%; was 40 units, 40.00%; -30.00 points)' out.svg
  grep -qF 'gone (vanished; was 20 units, 20.00%)' out.svg
  grep -qF 'born (100 units, 10.00%; new)' out.svg
  [ "$(box same fill out.svg) $(box less fill out.svg) $(box more fill out.svg)" = '#e8e8e8 #5b9bf0 #f7665a' ]
  [ "$(box gone width out.svg)" = 193.67 ]
}

@test "--diff needs two inputs with stacks in them" {
  echo 'main 0' >empty
  run -2 pflame --diff in
  run -1 pflame --diff empty in
  [[ $output == *BEFORE* ]]
}

@test "--absolute colours by weight, and is only for a comparison" {
  pflame --diff --absolute <(echo $'f 50\ng 50') <(echo $'f 40\ng 10') >out.svg
  grep -qF 'f (40 units, 80.00%; was 50 units, 50.00%; -10 units)' out.svg
  [ "$(box f fill out.svg)" = '#7eaeee' ]
  run -2 pflame --absolute in
  sample f >clock
  sample f '{event: "cycles"}' >cycles
  run -2 pflame --diff --absolute clock cycles
}

@test "--diff lines up names as pfold does, and says when that is not enough" {
  sample 'main;sort.constprop.0' '{comm: "pool-1"}' >before
  sample 'main;sort.isra.2' '{comm: "pool-22"}' >after
  pflame --diff before after >out.svg
  grep -qF '<title>sort (1 samples, 100.00%; was 1 samples' out.svg
  echo 'old;main;sort 5' >before
  echo 'new;main;sort 5' >after
  run -0 pflame -o out.svg --diff before after
  [[ $output == *'first names differ'*--no-comm* && $(notes out.svg) == *--no-comm* ]]
  pflame -o out.svg --diff --no-comm before after 2>&1 | expect_nothing
  run -0 pflame -o out.svg --diff <(echo 'main;a;f 1') <(echo 'main;b;f 1')
  [[ $output == *'share no stack'* ]]
}

@test "text with two columns is drawn as the difference that it is" {
  printf 'app;read 30 10\napp;read;parse 5 25\napp;write 8 0\napp;new 0 2\n' >both
  pflame --diff <(cut -d' ' -f1,2 both) <(cut -d' ' -f1,3 both) >apart.svg
  pflame <both | cmp - apart.svg
  grep -qF 'write (vanished; was 8 units' apart.svg
  run -1 pflame --diff both in
  [[ $output == *'two weights on each line'* ]]
}

@test "samples give a graph its unit, its source and its shortfalls" {
  {
    jq -nc '{command: "app", hostname: "box", clock_data: {wall_clock_ns: 1700000000000000000,
      clockid_time_ns: 0}} | to_entries[] | {type: "feature", name: .key, value}'
    echo '{"type":"lost","lost":1}'
    sample 'main;parse' '{period: 8e9}'
    sample 'parse' '{period: 2e9, truncated: true}'
    sample 'main;x' 'del(.stack[0].sym) | .period = 1e9'
  } | pflame >out.svg
  words subtitle out.svg | expect '11.0 s of cpu-clock in 3 samples · app on box, 2023-11-14 22:13 UTC'
  notes out.svg | expect '25.0% of samples lost (1) · 18.2% in cut stacks · 9.1% in unnamed code'
  grep -qF '<title>parse (8.0 s, 72.73%)</title>' out.svg
  grep -qF ' 90.91%  90.91%  parse</text>' out.svg
  { sample f && sample g; } | pflame >out.svg
  words subtitle out.svg | expect '2 samples of cpu-clock'
}

@test "pfold's options choose the same samples" {
  attr cpu-clock faults >named
  for tid in 1 2 3; do
    sample "main;f$tid" "{tid: $tid, comm: \"t$tid\", unit: \"u$tid\", time: ${tid}e9, period: $tid}"
    sample "main;g$tid" "{tid: $tid, time: ${tid}e9, event: \"faults\"}"
  done >>named
  boxes() { grep -o '<rect x.* rx="2"' | sort; }
  for options in '' '-e faults' '--tid 1,3' '--comm t2' '--time +1,' '--focus f[12]' '--ignore f1' \
    '--weight samples' '--systemd-unit u2' --no-comm; do
    read -ra words <<<"$options"
    pfold "${words[@]}" named | pflame | boxes >expected
    pflame "${words[@]}" named | boxes | cmp - expected
  done
  run -2 pflame --tid 1 in
}

@test "there is a time axis only if every sample has a time" {
  { sample f '{time: 1e9}' && sample g '{time: 2e9}'; } >timed
  pflame timed >out.svg
  grep -q 'class="track"' out.svg
  sample h | pflame timed - >some.svg
  pflame timed in >mixed.svg
  run -1 grep 'class="track"' some.svg mixed.svg
}

@test "ten times the samples of the same stacks make a file of about the same size" {
  for count in 1000 10000; do
    sample 'main;f' '{time: 0}' | awk -v count="$count" '{
      for (n = 1; n <= count; n++) {
        line = $0; sub(/"time":0/, "\"time\":" n "000000", line); sub(/"f"/, "\"f" n % 7 "\"", line)
        print line
      } }' | pflame >"$count.svg"
  done
  (($(wc -c <10000.svg) < $(wc -c <1000.svg) + 10000))
}

@test "waits in folded text are coloured apart, and shown in seconds unless they are counts" {
  printf 'app;work 500000000\napp;lock;[blocked] 1500000000\napp;spin;[runnable] 20000000\n' | pflame >out.svg
  words legend out.svg | expect 'running blocked runnable'
  grep -qF 'app (2.0 s, 100.00%; 500 ms running, 1.5 s blocked, 20.0 ms runnable)' out.svg
  echo 'app;lock;[blocked] 12' | pflame >out.svg
  grep -qF 'lock (12 units' out.svg
}

@test "damage marks the graph and gives status 3, with or without pfold between" {
  { sample main && echo '{"type":"sample","ev'; } >torn
  run -3 pfold -o folded torn
  for file in torn folded; do
    run -3 pflame -o out.svg "$file"
    notes out.svg | expect 'Incomplete: the input was damaged in 1 place'
    run -3 pflame -o out.svg --diff "$file" "$file"
    [[ $(notes out.svg) == 'Before: Incomplete'*'After: Incomplete'* ]]
  done
  run -1 pflame -o out.svg in missing
  [[ $(notes out.svg) == Incomplete* ]]
}

@test "input from an earlier stage gets the missing command" {
  sample main 'del(.comm, .stack)' >decoded
  printf 'PERFILE2\x10\0\0\0\0\0\0\0' >raw
  for file in decoded raw; do
    run -1 pflame "$file"
    [[ $output == *"run: psym $file | pflame" ]]
  done
}

@test "a failed run leaves the old picture, and a damaged input still gives one" {
  echo old >out.svg
  run -1 pflame -o out.svg <<<''
  [ "$(cat out.svg)" = old ]
  run -3 pflame -o out.svg <<<$'main 1\nmain;cut'
  xmllint --noout out.svg
}

# bats test_tags=plain
@test "many stacks, or one very deep, give a bounded number of boxes" {
  seq 100000 | awk '{ print "main;a" $1 % 1000 ";b;c;d;e;f;g;leaf" $1, 1 }' | pflame >wide.svg
  { seq 100000 | paste -sd';' | tr -d '\n'; echo ' 1'; } | pflame >deep.svg
  for file in wide.svg deep.svg; do
    [ "$(xmllint --xpath 'count(//*[@data-node])' "$file")" = 6000 ]
  done
}

# bats test_tags=plain
@test "the page works in a browser" {
  needs chromium
  timeout 300 /usr/bin/python3 -B -m unittest discover -s "$ROOT/tests/browser"
}
