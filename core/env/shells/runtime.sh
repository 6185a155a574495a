# shellcheck shell=dash
# For each variable X that a switch changes, _CUENV_X_WAS keeps its earlier value and _CUENV_X_NOW the one
# it was given. Both start with x, or l if X was not exported, and are absent where X was unset.
_cuenv_run() {
    [ -z "${ZSH_VERSION-}" ] || emulate -L sh
    local IFS=: _options="$-" _is _now _was _entry _kept _name
    set -f
    "$@"
    case $_options in *f*) ;; *) set +f ;; esac
}
_cuenv_unset() {
    eval "_was=\${$1+x\$$1}"
    [ -n "$_was" ] || return 0
    case ${BASH_VERSION:-zsh${ZSH_VERSION-}} in
    zsh | [1-3].* | 4.[0-3].*) _is=x ;;
    zsh*) eval "_is=\${(t)$1}" ;;
    *) eval "_is=\${$1@a}" ;;
    esac
    case $_is in *x*) ;; *) _was=l${_was#x} ;; esac
    export "_CUENV_$1_WAS=$_was"
    [ $# = 2 ] || unset "$1"
}
_cuenv_set() {
    _cuenv_unset "$1" keep
    export "$1=$2" "_CUENV_$1_NOW=x$2"
}
# Drops empty entries and other selections; from CPATH and the loader's paths, also stubs and other toolkits.
_cuenv_prepend() {
    eval "_is=\${$1-}"
    _kept=$2
    case $1=:$_is: in
    LD_* | CPATH=* | *::* | */cuenv/roots/*)
        for _entry in $_is; do
            case $1=$_entry in
            "$1=" | */cuenv/roots/*) continue ;;
            CPATH=*) [ ! -e "$_entry/cuda_runtime_api.h" ] || continue ;;
            *-packages/nvidia/*) ;;
            LD_*/stubs | LD_*/stubs/*) continue ;;
            LD_*) for _name in cudart.so cudart.so.13 cudart.so.12 cudart.so.11.0 nvJitLink.so.13 nvJitLink.so.12 cublas.so; do
                [ ! -e "$_entry/lib$_name" ] || continue 2
            done ;;
            esac
            _kept=${_kept:+$_kept:}$_entry
        done
        ;;
    *) _kept=$2:$_is ;;
    esac
    if [ -n "$_kept" ]; then _cuenv_set "$1" "$_kept"; else _cuenv_unset "$1"; fi
}
_cuenv_restore() {
    for _name in $1; do
        eval "_now=\${_CUENV_${_name}_NOW-} _was=\${_CUENV_${_name}_WAS-} _is=\${$_name+x\$$_name}"
        [ -n "$_now$_was" ] || continue
        unset "_CUENV_${_name}_NOW" "_CUENV_${_name}_WAS"
        [ "$_is" = "$_now" ] || _cuenv_merge || continue
        case $_was in
        x*) export "$_name=${_was#x}" ;;
        '') unset "$_name" ;;
        *) unset "$_name" && eval "$_name=\${_was#l}" ;;
        esac
    done
}
_cuenv_undo() {
    case ${_CUENV_NAMES-} in *[!A-Za-z0-9_:]*) ;; *) _cuenv_restore "${_CUENV_NAMES-}" ;; esac
    unset _CUENV_NAMES _cuenv_watched
    [ -z "${1-}" ] || export "_CUENV_NAMES=$1"
}
# The user has changed the variable since: take out only what the switch put in.
_cuenv_merge() {
    [ -n "$_is" ] || return 1
    _is=${_is#x} _now=${_now#x} _was=${_was#?}
    case $_name in
    LDFLAGS | NVCC_APPEND_FLAGS) _cuenv_replace ' ' "$_now" "$_was" || _cuenv_replace ' ' "-Xlinker ${_now##*-Xlinker }" '' || return 1 ;;
    PATH | CPATH | C_INCLUDE_PATH | CPLUS_INCLUDE_PATH | LIBRARY_PATH | PKG_CONFIG_PATH | LD_LIBRARY_PATH | LD_RUN_PATH) _cuenv_replace : "$_now" "$_was" || {
        _kept='' _is=${_is:+$_is:}
        for _entry in $_is; do
            case $_entry in */cuenv/roots/*) case :$_was: in *":$_entry:"*) ;; *) continue ;; esac ;; esac
            _kept=$_kept:$_entry
        done
        [ -n "$_now" ] || _kept=${_is:+:${_is%:}}${_was:+:$_was} _was=''
        case :$_is in *":${_now%%:*}:"*) ;; *) _was='' ;; esac
        for _entry in $_was; do
            case :$_now:$_is in *":$_entry:"*) ;; *) _kept=$_kept${_entry:+:$_entry} ;; esac
        done
    } ;;
    *) return 1 ;;
    esac
    _kept=${_kept#?}
    _was=${_kept:+x$_kept}
}
_cuenv_replace() {
    _kept=$1$_is$1
    case $_kept in *"$1$2$1"*) [ -n "$2" ] || return 1 ;; *) return 1 ;; esac
    _kept=${_kept%%"$1$2$1"*}${3:+$1$3}$1${_kept#*"$1$2$1"}
    _kept=${_kept%?}
}
