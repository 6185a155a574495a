# shellcheck shell=dash disable=SC2154,SC2317,SC3028,SC3044
# A toolkit on LD_LIBRARY_PATH would shadow Python's own NVIDIA wheels. Near any, builds record a run path.
_cuenv_has_wheels() {
    _kept=$PWD/ _is=/ _was=1 _now=${BASHOPTS-}
    while [ -n "$_kept" ] && _kept=${_kept%/*} && [ ! -d "$_kept/.venv" ]; do :; done
    for _entry in ${PATH-}; do [ ! -x "$_entry/python3" ] || { _is=$_entry && break; }; done
    case $_is in /usr/bin | /bin) _is=${CUENV_SYSROOT-}/usr/local/bin ;; esac
    case $_now in *failglob*) shopt -u failglob ;; esac
    set +f
    for _entry in ${VIRTUAL_ENV:+"$VIRTUAL_ENV"} ${CONDA_PREFIX:+"$CONDA_PREFIX"} "$_kept/.venv" "${PYTHONUSERBASE:-${HOME-}/.local}" "${_is%/?*}"; do
        [ ! -d "${_entry:-/-}/lib" ] || for _name in "$_entry"/lib/python3*/*-packages/nvidia; do [ ! -e "$_name" ] || _was=0; done
    done
    set -f
    case $_now in *failglob*) shopt -s failglob ;; esac
    return $_was
}
_cuenv_libraries() {
    [ -z "${_CUENV_LD_RUN_PATH_NOW-}" ] || _cuenv_restore LD_RUN_PATH:LDFLAGS:NVCC_APPEND_FLAGS
    case $1 in always*) ;; auto*) ! _cuenv_has_wheels ;; *) false ;; esac && _cuenv_prepend LD_LIBRARY_PATH "$2" && return
    _cuenv_prepend LD_LIBRARY_PATH ""
    case $1 in *+run-path*) _cuenv_prepend LD_RUN_PATH "$2" ;; esac
    case $1 in *+flags) for _entry in LDFLAGS NVCC_APPEND_FLAGS; do
        _cuenv_recall $_entry || _cuenv_keep
        _is=${_is#x} && _is="${_is:+$_is }-Xlinker -rpath=$2"
        export "$_entry=$_is" "_CUENV_${_entry}_NOW=x$_is"
    done ;; esac
}
# Activating a virtual or conda environment ends with `hash -r`: the one moment to decide again in a script,
# or before the rest of a line.
_cuenv_start_watch() {
    _cuenv_watched=_cuenv_refresh
    [ -z "${BASH_VERSION-}${ZSH_VERSION-}" ] || typeset -f hash >/dev/null ||
        hash() { builtin hash "$@" && { [ -z "${_cuenv_watched-}" ] || { eval "$_cuenv_watch" && _cuenv_refresh; }; }; }
    case $_options in *i*) eval "$_cuenv_watch" ;; esac
}
