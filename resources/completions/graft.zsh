#compdef graft
# `graft --complete WORDS` lists what may stand for the last word, and succeeds if a file may too.
local found
found=$($words[1] --complete "${(@)words[2,CURRENT]}" 2>/dev/null) && _files
compadd -- ${(f)found}
return 0
