# shellcheck shell=dash disable=SC2154
_cuenv_refresh() {
    local _status=$?
    [ -z "${_cuenv_watched-}" ] || _cuenv_run _cuenv_decide
    [ -n "${ZSH_VERSION-}" ] || return $_status
}
_cuenv_decide() {
    case ${_CUENV_LD_LIBRARY_PATH_NOW-} in
    "x$_cuenv_folder"*) _cuenv_has_wheels || return 0 ;;
    *) ! _cuenv_has_wheels || return 0 ;;
    esac
    _cuenv_libraries "$_cuenv_mode" "$_cuenv_folder"
}
# An interactive bash or zsh also decides again at each prompt.
case ${_options-}:${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}:${PROMPT_COMMAND-} in
*_cuenv_watched*) ;;
*i*:zsh:*) emulate -L zsh && autoload -Uz add-zsh-hook && add-zsh-hook precmd _cuenv_refresh && add-zsh-hook chpwd _cuenv_refresh ;;
*i*:bash:*) PROMPT_COMMAND="${PROMPT_COMMAND+$PROMPT_COMMAND
}\${_cuenv_watched-}" ;;
esac
