# shellcheck shell=bash disable=SC2164
_cuenv_read() { IFS= read -r -d '' -n 4096 _key; }

_cuenv_prompt() {
    local _status=$?
    _cuenv_hook
    return "$_status"
}
_cuenv_hooked=_cuenv_prompt
case ${PROMPT_COMMAND-} in
*_cuenv_hooked*) ;;
*) PROMPT_COMMAND="\${_cuenv_hooked-}${PROMPT_COMMAND:+
$PROMPT_COMMAND}" ;;
esac

# bash has no event for a change of folder, and `cd project && make` has no prompt in between.
_cuenv_moved() {
    _cuenv_hook
    ${_cuenv_watched-}
}
declare -F cd >/dev/null || function cd { builtin cd "$@" && _cuenv_moved; }
declare -F pushd >/dev/null || function pushd { builtin pushd "$@" && _cuenv_moved; }
declare -F popd >/dev/null || function popd { builtin popd "$@" && _cuenv_moved; }
_cuenv_hook
