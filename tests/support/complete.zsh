# Types a line and Tab into an interactive zsh, and prints <what the line became>.
# usage: zsh -f complete.zsh PREFIX LINE
zmodload zsh/zpty
export FUNCTIONS_FOLDER=$1/share/zsh/site-functions TERM=dumb
zpty shell zsh -f -i
zpty -w shell 'fpath=($FUNCTIONS_FOLDER $fpath); autoload compinit; compinit -u -d $PWD/compdump'
zpty -w shell 'show() { print "<$BUFFER>" FINI""SHED }; zle -N show; bindkey -e; bindkey "^T" show'
zpty -w shell 'zle-line-init() { print REA""DY }; zle -N zle-line-init'
zpty -r shell seen '*READY*'
zpty -w -n shell "$2"$'\t\C-T'
zpty -r shell seen '*FINISHED*'
zpty -d shell
print -r -- $seen
