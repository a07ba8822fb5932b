#!/usr/bin/env bats
# What folded text says besides its stacks: damage, and a second column.

load common
load streams

@test "damaged input is folded under a comment, which lasts through later stages" {
  { sample 'main;work' && echo '{"type":"sample","ev' && sample main; } >torn
  run -3 pfold -o once torn
  expect $'# perfpipe: incomplete, as its input was damaged in 1 place\napp;main 1\napp;main;work 1' <once
  run -3 pfold -o twice once
  [[ $output == *'once is damaged at line 1: it was folded from a damaged input'* ]]
  cmp once twice
  run -3 pfold -o both once twice
  head -n 1 both | expect '# perfpipe: incomplete, as its input was damaged in 2 places'
}

@test "a bad line of folded text gets the comment too, and other comments are no damage" {
  run -3 pfold -o out <<<$'a;b 1\na;c'
  expect $'# perfpipe: incomplete, as its input was damaged in 1 place\na;b 1' <out
  pfold <<<$'# made by hand in 2024\na;b 1' | expect 'a;b 1'
}

@test "pfold says what text with two columns is" {
  for ending in '\n' '\r\n'; do
    printf "app;read 30 10%bapp;write 8 0%b" "$ending" "$ending" >two
    run -1 pfold two
    [[ $output == *'two has two weights on each line, as difffolded.pl writes'*pflame* ]]
  done
}

@test "names that end in numbers are not taken for a column" {
  pfold <<<$'app;Worker 1 30\napp;idle 8' | expect $'app;Worker 1 30\napp;idle 8'
  { sample 'Worker 1' && sample 'Worker 2'; } | pfold >numbered
  expect $'app;Worker 1  1\napp;Worker 2  1' <numbered
  pfold numbered | cmp - numbered
}
