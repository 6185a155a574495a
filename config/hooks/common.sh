# shellcheck shell=bash disable=SC2154
_cuenv_notice=$_cuenv_notices/${HOSTNAME:-${HOST-}}.$$
_cuenv_pin=${_CUENV_BEFORE_PIN:+inherited}

# Starts a process only when the nearest pin or the selection has changed.
_cuenv_hook() {
    local _folder=$PWD/ _key=
    while [ -n "$_folder" ]; do
        _folder=${_folder%/*}
        [ -f "$_folder/.cuda-version" ] || continue
        [ ! -r "$_folder/.cuda-version" ] || _cuenv_read <"$_folder/.cuda-version" || :
        _key=$_folder/:$_key
        break
    done
    [ "$_key" != "$_cuenv_pin" ] || [ -L "$_cuenv_notice" ] || return 0
    _cuenv_pin=$_key
    eval "$(_CUENV_NOTICE=$_cuenv_notice "$_cuenv_program" hook-step sh)" || :
}

function cuenv {
    local _status=0
    _CUENV_NOTICE=$_cuenv_notice "$_cuenv_program" "$@" || _status=$?
    # These can provide the toolkit that a pin lacked.
    case ${1-install} in install | add) [ -n "${_CUENV_BEFORE_PIN-}" ] || _cuenv_pin= ;; esac
    [ "${BASH_SUBSHELL:-${ZSH_SUBSHELL-}}" != 0 ] || _cuenv_hook
    return "$_status"
}

# A new shell starts on the selection, and a child shell keeps the toolkit of its parent. But the start-up files of
# a login shell reset PATH and may set CUDA_HOME, and only a switch of format 1 sets CUDA_ROOT: those are made again.
if [ -z "${CUENV_TOOLKIT-}" ]; then
    # shellcheck disable=SC1090
    [ ! -r "$_cuenv_script" ] || . "$_cuenv_script" || :
elif [ "x$PATH,x${CUDA_HOME-}," != "${_CUENV_PATH_NOW-},${_CUENV_CUDA_HOME_NOW-},${_CUENV_CUDA_ROOT_NOW-}" ]; then
    eval "$("$_cuenv_program" hook-renew sh)" || :
fi
