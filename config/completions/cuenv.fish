function _cuenv_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l choices ($words[1] complete -- $words[2..-1] "$current" 2>/dev/null)
    set -q choices[1]; and printf '%s\n' $choices; or __fish_complete_path "$current"
end
complete -c cuenv -e
complete -c cuenv -f -a '(_cuenv_complete)'
