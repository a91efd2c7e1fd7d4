# `graft --complete WORDS` lists what may stand for the last word, and succeeds if a file may too.
_graft() {
  local words word=${COMP_WORDS[COMP_CWORD]}
  local -a files=()
  words=$("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null) && mapfile -t files < <(compgen -f -- "$word")
  COMPREPLY=()
  [[ -z $words ]] || mapfile -t COMPREPLY <<<"$words"
  COMPREPLY+=("${files[@]}")
}
complete -o filenames -F _graft graft
