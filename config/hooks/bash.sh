# shellcheck shell=bash disable=SC2164,SC1012
_cuenv_read() { IFS= \read -r -d '' -n 4096 _key; }

_cuenv_prompt() {
    local _status=$?
    _cuenv_hook
    return "$_status"
}

# Through a variable, so that a child shell which inherits PROMPT_COMMAND without the hook runs nothing.
# Some sites make PROMPT_COMMAND read-only. Changes of folder and selections are followed there too.
_cuenv_hooked=_cuenv_prompt
case ${PROMPT_COMMAND-} in
*_cuenv_hooked*) ;;
*) declare -g PROMPT_COMMAND="\${_cuenv_hooked-}${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}" 2>/dev/null || : ;;
esac

# bash has no event for a change of folder, and `cd project && make` has no prompt in between.
declare -F cd >/dev/null || function cd { builtin cd "$@" && _cuenv_hook; }
declare -F pushd >/dev/null || function pushd { builtin pushd "$@" && _cuenv_hook; }
declare -F popd >/dev/null || function popd { builtin popd "$@" && _cuenv_hook; }
_cuenv_hook
