#!/usr/bin/env bats
# pfold's tables on streams that are written here, so that every answer is known.

load common
load streams

# The rows of a tree, with their indentation.
tree() {
  cut -f1 | grep -v '^#' | sed -E 's/^ *([0-9.]+)% +([0-9.]+)%  /\1 \2 /'
}

# Two overloads of one name, and a namesake in another object.
namesakes() {
  sample 'main;add' '.period = 4 | .stack[0] += {ip: "0x5550104", off: 4}'
  sample 'main;add' '.period = 4 | .pid = 8 | .stack[0] += {ip: "0x7770108", off: 8}'
  sample 'main;add' '.period = 3 | .stack[0] += {ip: "0x5550204", off: 4}'
  sample 'main;add' '.period = 1 | .stack[0] += {ip: "0x9990104", off: 4, dso: "/lib/libz.so.1"}'
}

@test "a pipe gets the shares and the whole name, then the weight, the samples and the object" {
  { sample 'main;f' '{period: 1.7e9, count: 1700}'; sample main '{period: 3e8, count: 300}'; } >in
  pfold --top in | cut -f1 | expect '# Samples: 2000 of cpu-clock (2.0 s)
#  Self    Total  Symbol
 85.00%   85.00%  f
 15.00%  100.00%  main'
  pfold --top in | cut -sf2 | table | expect $'Weight Samples Object\n1.7 s 1,700 app\n300 ms 300 app'
}

@test "functions of one name have rows of their own, and each row's name selects it" {
  namesakes >in
  pfold --top --no-children in | table | expect $'66.67% add @app @100\n25.00% add @app @200\n8.33% add @libz.so.1'
  pfold --focus 'add @app @200' in | expect 'app;main;add 3'
  pfold --ignore 'add @app @100' in | expect 'app;main;add 4'
  pfold --callers 'add @libz.so.1' in | tree | expect $'8.33 8.33 add @libz.so.1\n8.33 8.33   main'
  pfold --focus add in | expect 'app;main;add 12'
}

@test "any name selects its function alone, whole or as a narrow terminal shows it" {
  long='std::allocator<char>, std::char_traits<wchar_t>, std::less<void>'
  weight=0
  for name in '[libstdc++.so.6.0.30]' '(anonymous namespace)::parse' 'main::{lambda(int)#1}::operator()' \
    'operator new[]' 'operator*' 'main.(*Tree).Walk' "std::map<int, $long>::find" "std::map<long, $long>::find" \
    "a_rather_long_namespace::and_another_one::inside_a_third::parse" parse 'größe_größe_größe_größe_größe_größe_größe_größe_größe_größe' \
    "<alloc::vec::Vec<T, A, and, more, and, more> as core::ops::drop::Drop>::drop"; do
    echo "main;$name $((++weight))"
  done >in
  pfold --no-children in | cut -f1 | grep -v '^#' | cut -c10- >whole
  NO_COLOR=1 on_terminal 56 40 'pfold --no-children in' >shown
  [ "$(LC_ALL=C.UTF-8 wc -L <shown)" -le 56 ]
  grep -v '^#' shown | cut -c18- >short
  grep -q … short
  for names in whole short; do
    while IFS= read -r name; do pfold --focus "$name" in 2>/dev/null; done <$names | diff - <(tac in)
  done
}

@test "a name that matches nothing gets the nearest as a hint" {
  sample 'main;parse_header' >in
  for option in --focus --ignore --callers --callees; do
    run -0 pfold $option prase_header in
    [[ $output == *"nearest: 'parse_header'"* ]]
  done
}

@test "a terminal gets a screenful, with hot rows in colour, and is told what is left out" {
  { echo 'hot 901'; for n in {1..99}; do echo "f$n 1"; done; } >in
  on_terminal 80 12 'pfold --top in' >shown
  [ "$(wc -l <shown)" -lt 12 ]
  grep -q $'^\e\\[31m 90.10%.*hot' shown
  tail -n 1 shown | expect '# 92 rows left out, with 9.2% of Self; --percent-limit 0 shows all'
  NO_COLOR=1 on_terminal 80 12 'pfold --percent-limit 0 in' >shown
  [ "$(grep -c % shown)" = 100 ]
  run -1 grep $'\e' shown
  pfold --top in | grep -c % | expect 100
  pfold --limit 2 in | table | expect $'90.10% 90.10% hot\n0.10% 0.10% f1'
  pfold --percent-limit 1% in | tail -n 1 | grep '99 rows left out, with 9.9%'
}

@test "--sort takes pid, tid, cpu and file, and each task key also chooses samples" {
  {
    sample f '.period = 3 | .cpu = 1 | .stack[0] += {file: "f.c", line: 7}'
    sample g '{pid: 9, tid: 10, cpu: 0}'
  } >in
  pfold --sort pid,tid,cpu,file in | table | expect $'75.00% 75.00% 7 7 1 f.c\n25.00% 25.00% 9 10 0 [app]'
  sample h '{cgroup_path: "/a.service", unit: "a.service"}' >>in
  pfold --sort cgroup,unit,container --systemd-unit a.service in | table | expect '100.00% 100.00% /a.service a.service -'
  pfold --cpu 0 in | expect 'app;g 1'
  run -0 pfold --sort cpu <(sample f)
  [[ $output == *'no CPU numbers'* ]]
}

@test "each table says what was lost, cut or damaged" {
  { sample a '{time: 1, count: 6}'; sample b '{time: 2, truncated: true, count: 3}'; echo '{"type":"lost","lost":1}'; echo '{"type":"sam'; } >in
  for view in --top --tree '--callers a' '--interval 1s' '--every 1s' '--diff in'; do
    # shellcheck disable=SC2086 # a view may have a value
    run -3 --separate-stderr pfold $view in
    [[ $output == *'damaged in 1 place; 10.0% of samples lost (1); 50.0% in cut stacks'* ]]
  done
  run -3 --separate-stderr pfold --json in
  jq -e '.shortfalls | length == 3' <<<"$output"
  run -3 --separate-stderr pfold --top <<<$'a 1\nb'
  [[ $output == '# damaged in 1 place'* ]]
}

calls() {
  printf '%s\n' 'main;a;f;f;f 30' 'main;a;f;g 20' 'main;b;f;g;f;h 10' 'main;c 39.8' 'main;d 0.1' 'main;e 0.1'
}

@test "--tree counts recursion once, and sums small branches" {
  calls | pfold --tree | tree | expect '0.00 100.00 main
0.00 50.00   a
30.00 50.00     f
20.00 20.00       g
39.80 39.80   c
0.00 10.00   b
0.00 10.00     f
0.00 10.00       g
0.00 10.00         f
10.00 10.00           h
0.20 0.20   (2 more)'
  calls | pfold --tree --limit 2 | tree | expect $'0.00 100.00 main\n0.00 50.00   a\n50.00 50.00     (1 more)\n50.00 50.00   (4 more)'
}

@test "--callers and --callees start with the function's shares of the whole profile" {
  calls | pfold --callers f --percent-limit 15 | tree | expect '30.00 60.00 f
30.00 50.00   a
30.00 50.00     main
0.00 10.00   (1 more)'
  calls | pfold --callees f | tree | expect $'30.00 60.00 f\n20.00 20.00   g\n10.00 10.00   h'
  calls | pfold --callees '^[gh]$' | tree | expect $'20.00 30.00 g\n0.00 10.00   f\n10.00 10.00     h\n10.00 10.00 h'
}

@test "a very deep tree stays within its width" {
  { seq -s';' 3000 | sed 's/[0-9][0-9]*/f&/g; s/$/ 1/'; } >in
  [ "$(pfold --tree in | wc -L)" -lt 300 ]
  NO_COLOR=1 on_terminal 80 24 'pfold --tree in' | tail -n 1 | grep -E '^.{,60}\(2999\) f3000$'
}

@test "--diff ranks by change, in shares or weights, and tells noise from change" {
  printf '%s\n' 'main;slow 1000' 'main;same 500' 'main;rare 2' 'main;gone 498' >before
  printf '%s\n' 'main;slow 3000' 'main;same 995' 'main;rare 5' >after
  pfold --diff before after | table | expect '+25.00% 50.00% 75.00% beyond slow
-24.90% 24.90% 0.00% beyond gone
-0.12% 25.00% 24.88% within same
+0.02% 0.10% 0.12% within rare'
  pfold --diff --absolute before after | table | sed -n '1p;3,4p' |
    expect $'+2,000 1,000 3,000 beyond slow\n+495 500 995 beyond same\n+3 2 5 within rare'
  printf '%s\n' 'main;slow 1000 3000' 'main;same 500 995' 'main;rare 2 5' 'main;gone 498 0' | pfold --diff | diff - <(pfold --diff before after)
  run -2 pfold --diff before
}

@test "--fail-above needs growth that is both large and beyond noise, in any row" {
  printf '%s\n' 'main;a 500' 'main;b 500' >before
  printf '%s\n' 'main;a 700' 'main;b 300' >after
  run -4 pfold --diff before after --fail-above 5% --percent-limit 50
  [[ $output == *'a grew from 50.00% to 70.00%'* ]]
  pfold --diff before after --fail-above 20%
  pfold --diff <(sed 's/00$//' before) <(sed 's/00$//' after) --fail-above 5%
  run -1 pfold --diff before after --focus none --fail-above 5%
  run -2 pfold --top before --fail-above 5%
}

@test "--children finds growth that is spread over many callees" {
  for n in {1..20}; do echo "main;parse;p$n 100"; echo "main;draw;d$n 100"; done >before
  sed '/parse/s/100/150/' before >after
  pfold --diff before after --fail-above 5%
  run -4 pfold --diff --children before after --fail-above 5%
  [[ $output == *'parse grew'* ]]
}

# bats test_tags=plain
@test "of 100 seeded pairs of equal profiles, the strictest gate fails at most one" {
  python3 - <<'END'
import collections, random
for seed in range(200):
    rows = range(1, (5, 50, 2000)[seed // 2 % 3])
    drawn = random.Random(seed).choices(rows, [1 / row for row in rows], k=(300, 5000)[seed // 2 % 2])
    with open(f"{seed}.folded", "w") as file:
        file.writelines(f"main;f{row} {count}\n" for row, count in collections.Counter(drawn).items())
END
  failures=0
  for seed in {0..198..2}; do
    pfold --diff --fail-above 0 --limit 1 "$seed.folded" "$((seed + 1)).folded" >>shown || ((++failures))
  done
  ((failures <= 1))
  [ "$(grep -c Change shown)" = 100 ]
}

@test "two builds line up, and inputs that share almost nothing say so" {
  sample 'main;work.constprop.3' '.comm = "pool-1" | .stack[] += {dso: "/a/app-old", ip: "0x1104", off: 4}' >before
  sample 'main;work.isra.0' '.comm = "pool-22" | .stack[] += {dso: "/b/app-new", ip: "0x9238", off: 8}' >after
  pfold --diff --sort comm,sym before after 2>&1 | table | expect '+0.00% 100.00% 100.00% within pool-N work'
  pfold --diff --focus work before after 2>&1 | table | expect '+0.00% 100.00% 100.00% within work'
  pfold --diff before <(sample other) 2>&1 | grep 'share almost nothing'
  pfold --diff <(namesakes) <(namesakes) | grep 'Overloads share the rows of add @app$'
}

timeline() {
  sample 'main;idle' '{time: 10e9, period: 1e6}'
  sample 'main;spike' '{time: 10.25e9, period: 9e6}'
  sample 'main;idle' '{time: 10.29e9, period: 3e6}'
  sample 'main;idle' '{time: 10.35e9, period: 1e6}'
}

@test "--interval has a line for each interval, whose first word --time takes" {
  timeline >in
  pfold --interval 100ms in | table | expect '+0.0,+0.1 1.0 ms * 100% idle
+0.1,+0.2 0
+0.2,+0.3 12.0 ms ************ 75% spike 25% idle
+0.3,+0.4 1.0 ms * 100% idle'
  pfold --time +0.2,+0.3 in | expect $'app;main;idle 3000000\napp;main;spike 9000000'
  pfold --interval 100ms --limit 1 --json in | jq -c '[.from, .to, .samples, .leading[0].name]' | expect '[0.2,0.3,2,"spike"]'
  pfold --interval 1ms <(cat in; sample late '{time: 9e14}') | grep -c + | grep -x '1[0-9][0-9]'
  run -0 pfold --top --time +5,+6 in
  [[ $output == *'the recording covers +0,+0.35'* ]]
}

@test "--every writes a table for each stretch into a pipe, and then that of the whole run" {
  timeline >in
  pfold --every 200ms --no-children in | cut -f1 | grep -v -e Samples -e Self | expect '# Time +0.0,+0.2
100.00%  idle

# Time +0.2,+0.4
 69.23%  spike
 30.77%  idle

# The whole run
 64.29%  spike
 35.71%  idle'
  pfold --every 200ms in | sed '1,/whole run/d' | diff - <(pfold --top in)
}

@test "views of time refuse input without times" {
  for view in --interval --every; do
    run -2 pfold $view 1s <(sample a '{count: 2}')
    [[ $output == *--merge* ]]
    run -2 pfold $view 1s <<<'a 1'
    run -2 pfold $view 0 <(timeline)
    run -2 pfold $view 1s <(sample a '{time: 1, count: 2, window: {start_ms: 0, end_ms: 10000}}')
    [[ $output == *'windows of 10.0 s'* ]]
  done
}

@test "--json gives each view's rows by the schema" {
  { echo '{"type":"feature","name":"clock_data","value":{"clockid":1,"wall_clock_ns":1,"clockid_time_ns":1}}'; namesakes | jq -c '.time = 1 | .cpu = 0'; timeline;
    sample $'main;"odd\\\x01' '.time = 11e9 | .truncated = true | .stack[0] += {inlined: true, file: "f.c", line: 1}'; } >in
  for view in --top --sort=comm,pid,tid,cpu,dso,file,line --tree '--callers idle' '--callees main' '--interval 1s' '--every 1s' '--diff in'; do
    # shellcheck disable=SC2086 # a view may have a value
    pfold --json $view in
  done >rows
  "$ROOT/tests/validate-schemas" --complete <rows | expect row
  jq -r .view rows | sort -u | paste -s | expect $'callees\tcallers\tdiff\tinterval\ttop\ttree'
}

@test "habits from perf report work, or name our way" {
  sample 'main;f' >in
  pfold --stdio -n in | diff - <(pfold --top in)
  pfold --stdio --no-children in | table | expect '100.00% f'
  run -2 pfold --stdio -g none in
  [[ $output == *--callers* ]]
  run -2 pfold --tree --diff in in
}
