# shellcheck shell=dash
_cuenv_unwatch() {
    case ${PROMPT_COMMAND-} in
    "\${_cuenv_watched-}") unset PROMPT_COMMAND ;;
    *) [ -z "${PROMPT_COMMAND-}" ] || PROMPT_COMMAND=${PROMPT_COMMAND%?"\${_cuenv_watched-}"} ;;
    esac
}
