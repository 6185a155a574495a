# shellcheck shell=dash disable=SC3028
# A toolkit on LD_LIBRARY_PATH would shadow Python's own NVIDIA wheels. Near any, builds record a run path.
_cuenv_has_wheels() {
    _kept=$PWD/
    while [ -n "$_kept" ] && _kept=${_kept%/*} && [ ! -d "$_kept/.venv" ]; do :; done
    _is=
    for _entry in ${PATH-}; do
        [ ! -x "$_entry/python3" ] || { _is=$_entry/.. && break; }
    done
    case $_is in /usr/bin/.. | /bin/..) _is=${CUENV_SYSROOT-}/usr/local ;; esac
    _was=1
    # shellcheck disable=SC3044
    case ${BASHOPTS-} in *failglob*) shopt -u failglob && _now=failglob ;; *) _now= ;; esac
    set +f
    for _entry in "${VIRTUAL_ENV-}" "${CONDA_PREFIX-}" "$_kept/.venv" "${PYTHONUSERBASE:-${HOME-}/.local}" "$_is"; do
        [ -z "$_entry" ] || for _name in "$_entry"/lib/python3*/*-packages/nvidia; do
            [ ! -e "$_name" ] || _was=0
        done
    done
    set -f
    # shellcheck disable=SC3044
    [ -z "$_now" ] || shopt -s failglob
    return $_was
}
_cuenv_libraries() {
    case $1 in
    always*) set -- on "$2" ;;
    auto*) _cuenv_has_wheels || set -- on "$2" ;;
    esac
    case $1 in on) _cuenv_prepend LD_LIBRARY_PATH "$2" ;; *) _cuenv_prepend LD_LIBRARY_PATH '' ;; esac
    case $1 in *+run-path*) _cuenv_prepend LD_RUN_PATH "$2" ;; esac
    case $1 in *+flags)
        _cuenv_set LDFLAGS "${LDFLAGS:+$LDFLAGS }-Xlinker -rpath=$2"
        _cuenv_set NVCC_APPEND_FLAGS "${NVCC_APPEND_FLAGS:+$NVCC_APPEND_FLAGS }-Xlinker -rpath=$2"
        ;;
    esac
}
