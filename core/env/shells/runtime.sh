# shellcheck shell=dash disable=SC2154
# For each variable X that a switch changes, _CUENV_X_WAS keeps its earlier value and _CUENV_X_NOW the one
# it was given. Both start with x, or l if X was not exported, and are absent where X was unset.
_cuenv_run() {
    [ -z "${ZSH_VERSION-}" ] || emulate -L sh
    local IFS=: _options="$-" _is _now _was _entry _kept _name
    set -f
    "$@"
    case $_options in *f*) ;; *) set +f ;; esac
}
_cuenv_recall() {
    eval "_name=$1 _is=\${$1+x\$$1} _now=\${_CUENV_$1_NOW-} _was=\${_CUENV_$1_WAS-}"
    [ "$_is" = "$_now" ]
}
# Takes the variable's present value as the one to go back to.
_cuenv_keep() {
    _was=$_is _kept=x
    case ${BASH_VERSION:-z${ZSH_VERSION-}} in
    z?*) eval "_kept=\${(t)$_name}" ;;
    [5-9].* | 4.4*) eval "_kept=\${$_name:+\${$_name@a}}" ;;
    esac
    case $_kept in *x*) ;; *) [ -z "${_is#x}" ] || _was=l${_is#x} ;; esac
    if [ -n "$_was" ]; then export "_CUENV_${_name}_WAS=$_was"; else unset "_CUENV_${_name}_WAS"; fi
}
# Drops empty entries and other selections; from CPATH and the loader's paths, also stubs and other toolkits.
_cuenv_prepend() {
    _cuenv_recall "$1" || { [ -z "$_now$_was" ] || { _cuenv_restore "$1" && _cuenv_recall "$1"; } || :; _cuenv_keep; }
    _kept=$2 _is=${_was#?}
    case $1=:$_is: in
    "$1=::") ;;
    LD_* | CPATH=* | *::* | */cuenv/roots/*) eval "$_cuenv_filter" ;;
    *) _kept=$2:$_is ;;
    esac
    if [ -n "$_kept" ]; then export "$1=$_kept" "_CUENV_$1_NOW=x$_kept"; else unset "$1" "_CUENV_$1_NOW"; fi
}
_cuenv_append() {
    _cuenv_restore "$1"
    _cuenv_recall "$1" || _cuenv_keep
    _is=${_is#x} && _is="${_is:+$_is }$2"
    export "$1=$_is" "_CUENV_$1_NOW=x$_is"
}
_cuenv_restore() { eval "$_cuenv_restore"; }
_cuenv_undo() {
    case ${_CUENV_NAMES-} in "" | *[!A-Za-z0-9_:]*) ;; *) _cuenv_restore "$_CUENV_NAMES" ;; esac
    unset _CUENV_NAMES _cuenv_watched
}
# Deactivating a virtual environment brings back the PATH that it saved, so that has to follow the switch.
_cuenv_follow() {
    _is=${_OLD_VIRTUAL_PATH:+$_OLD_VIRTUAL_PATH:end} _kept=${1:+:$1}
    for _entry in $_is; do case $_entry in */cuenv/roots/*) ;; *) _kept=$_kept:$_entry ;; esac; done
    _kept=${_kept%:end}
    [ -z "$_is" ] || _OLD_VIRTUAL_PATH=${_kept#:}
}
