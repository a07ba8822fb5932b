# Turns a tool's --help into its completions.
# usage: TOOL --help | awk -v shell=bash|zsh -v tool=TOOL -f completions.awk
#
# An option's line is "  -o,--output FILE", then its help: from HELP_COLUMN on, or on the next line
# if there is no room. A value named FILE or DIR completes as one, and "a|b|c" as those words.

BEGIN { HELP_COLUMN = 31 }

/^Usage:.*COMMAND/ { runs_command = 1 }
/^  -/ { line[++count] = $0 }
count && match($0, /^ +/) && RLENGTH == HELP_COLUMN - 1 { below[count] = below[count] substr($0, HELP_COLUMN) }

END {
  for (i = 1; i <= count; i++) {
    help[i] = i in below ? below[i] : substr(line[i], HELP_COLUMN)
    split(i in below ? line[i] : substr(line[i], 1, HELP_COLUMN - 1), words, " ")
    names[i] = words[1]
    value[i] = words[2]
  }
  if (shell == "bash") write_bash(); else write_zsh()
}

function replaced(text, pattern, replacement) {
  gsub(pattern, replacement, text)
  return text
}

# What is optional, as in "dwarf[,BYTES]|fp", is not offered.
function choices(metavar) {
  return metavar ~ /\|/ ? replaced(replaced(metavar, "\\[[^|]*", ""), "\\|", " ") : ""
}

# The arguments for compgen.
function bash_offer(metavar) {
  if (metavar ~ /^(FILE|PATH)/) return "-f"
  if (metavar ~ /^DIR/) return "-d"
  return "-W '" choices(metavar) "'"
}

function write_bash(    i, all, name) {
  name = "_perfpipe_" replaced(tool, "-", "_")
  print "# bash completion for " tool ", made from its --help."
  print name "() {"
  print "  local word=$2 option=$3 at offer=()"
  print "  # bash splits --option=value into three words."
  print "  [[ $word == = ]] && word="
  print "  [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}"
  print "  for ((at = 1; at < COMP_CWORD; at++)); do"
  print "    [[ ${COMP_WORDS[at]} == -- ]] && option=-- && break"
  print "  done"
  print "  case $option in"
  for (i = 1; i <= count; i++) {
    all = all " " replaced(names[i], ",", " ")
    if (value[i] != "") print "    " replaced(names[i], ",", " | ") ") offer=(" bash_offer(value[i]) ") ;;"
  }
  if (runs_command) print "    --) ((at + 1 == COMP_CWORD)) && offer=(-c) || offer=(-f) ;;"
  else print "    --) offer=(-f) ;;"
  print "    *) [[ $word == -* ]] && offer=(-W '" substr(all, 2) "') || offer=(" (runs_command ? "-c " : "") "-f) ;;"
  print "  esac"
  print "  mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")"
  print "}"
  print "complete -o filenames -F " name " " tool
}

function zsh_action(metavar) {
  if (metavar ~ /^(FILE|PATH)/) return "_files"
  if (metavar ~ /^DIR/) return "_files -/"
  return choices(metavar) == "" ? " " : "(" choices(metavar) ")"
}

function zsh_escaped(text) {
  return replaced(replaced(text, "\\[|\\]|:", "\\\\&"), "'", "'\"'\"'")
}

function write_zsh(    i, n, spellings, spec) {
  print "#compdef " tool
  print "# zsh completion for " tool ", made from its --help."
  print "_arguments -s -S \\"
  for (i = 1; i <= count; i++) {
    for (n = split(names[i], spellings, ","); n > 0; n--) {
      spec = spellings[n] (value[i] == "" ? "" : spellings[n] ~ /^--/ ? "=" : "+")
      spec = spec "[" zsh_escaped(help[i]) "]"
      if (value[i] != "") spec = spec ":" zsh_escaped(value[i]) ":" zsh_action(value[i])
      print "  '*" spec "' \\"
    }
  }
  print runs_command ? "  '(-)1:command:_command_names -e' '*::arguments:_normal'" : "  '*:file:_files'"
}
