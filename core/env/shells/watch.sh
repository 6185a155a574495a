# shellcheck shell=dash disable=SC2154
# An interactive bash or zsh decides again at each prompt.
_cuenv_refresh() {
    local _status=$?
    [ -z "${_cuenv_watched-}" ] || _cuenv_run _cuenv_decide
    [ -n "${ZSH_VERSION-}" ] || return $_status
}
_cuenv_decide() {
    # Deactivating a Python environment brings back the PATH that it saved.
    [ "$_cuenv_python" = "${VIRTUAL_ENV-}:${CONDA_PREFIX-}" ] || case :$PATH: in
    *":${_cuenv_folder%/*}/bin:"*) ;;
    *) _cuenv_prepend PATH "${_cuenv_folder%/*}/bin" ;;
    esac
    _cuenv_python=${VIRTUAL_ENV-}:${CONDA_PREFIX-}
    case ${_CUENV_LD_LIBRARY_PATH_NOW-} in
    "x$_cuenv_folder"*) _cuenv_has_wheels || return 0 ;;
    *) ! _cuenv_has_wheels || return 0 ;;
    esac
    _cuenv_libraries "$_cuenv_mode" "$_cuenv_folder"
}
_cuenv_watched=_cuenv_refresh _cuenv_python=${VIRTUAL_ENV-}:${CONDA_PREFIX-}
case ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}:${PROMPT_COMMAND-} in
zsh*) emulate -L zsh && autoload -Uz add-zsh-hook && add-zsh-hook precmd _cuenv_refresh && add-zsh-hook chpwd _cuenv_refresh ;;
*_cuenv_watched*) ;;
bash*) PROMPT_COMMAND="${PROMPT_COMMAND+$PROMPT_COMMAND
}\${_cuenv_watched-}" ;;
esac
