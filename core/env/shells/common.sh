# shellcheck shell=dash disable=SC2086,SC2154,SC2296
# What every POSIX script starts with. apply.h describes the records that a switch keeps.

# Runs a command with lists split at colons, no globbing, and the scratch variables that all the functions share.
_cuenv_run() {
    [ -z "${ZSH_VERSION-}" ] || emulate -L sh
    local IFS=: _options="$-" _status=0 _name _entry _is _now _was _result
    set -f
    "$@" || _status=$?
    case $_options in *f*) ;; *) set +f ;; esac
    return $_status
}

# NAMES: fails if one of them is read-only, after a message that says which, and changes none.
_cuenv_try_writing() {
    case ${BASH_VERSION:+bash}${ZSH_VERSION:+zsh} in
    # bash refuses to hide a read-only variable behind a local one. dash refuses only to change it.
    bash) local $1 ;;
    "") local $1 && command unset $1 ;;
    *)
        for _name in $1; do
            case ${(tP)_name} in *readonly*)
                echo "$_name: read-only variable" >&2
                return 1
                ;;
            esac
        done
        ;;
    esac
}

_cuenv_is_writable() {
    _cuenv_try_writing "$1" && return
    echo "cuenv: a variable is read-only, so nothing was changed." >&2
    return 2
}

# FUNCTION [ARGUMENT...]: runs a function of undo.sh, which is kept as text because most switches never need it.
_cuenv_with_undo() {
    eval "$_cuenv_undo_code"
    "$@"
}
