# `graft --complete WORDS` lists what may stand for the last word, and succeeds if a file may too.
function __graft_complete
    set -l before (commandline -opc)
    set -l word (commandline -ct)
    graft --complete $before[2..] "$word" 2>/dev/null
    and __fish_complete_path "$word"
end
complete -c graft -f -a '(__graft_complete)'
