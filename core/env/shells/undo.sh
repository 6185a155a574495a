# shellcheck shell=dash disable=SC2086,SC2154
# Takes an earlier switch back, as apply.c does. This text goes between single quotes, and so has none.
# posix.c puts $_lists and $_flags before it: the variables that hold entries, and those that hold options.

# Reads the variable $_name and its two records, each with its mark. True if it is as the switch left it.
_cuenv_recall() {
    eval "_is=\${$_name+x\$$_name} _now=\${_CUENV_${_name}_NOW-} _was=\${_CUENV_${_name}_WAS-}"
    [ "$_is" = "$_now" ]
}

# SEPARATOR OLD NEW: sets $_result to $_is with the run of entries OLD replaced. Fails if there is no such run.
_cuenv_replace_run() {
    [ -n "$2" ] || return 1
    _result=$1$_is$1
    case $_result in *"$1$2$1"*) ;; *) return 1 ;; esac
    _result=${_result%%"$1$2$1"*}${3:+$1$3}$1${_result#*"$1$2$1"}
    _result=${_result%?}
    _result=${_result#?}
}

# LIST KEPT: sets $_result to LIST without the folders of standard roots, but for those in the list KEPT.
_cuenv_without_roots() {
    _result=""
    # Shells disagree on whether a final colon starts an entry, so the list gets a last one.
    _entry=${1:+$1:}end
    for _entry in $_entry; do
        case $_entry in */cuenv/roots/*)
            case :$2: in *":$_entry:"*) ;; *) continue ;; esac
            ;;
        esac
        _result=$_result:$_entry
    done
    _result=${_result%:end}
    _result=${_result#:}
}

_cuenv_merge_list() {
    _cuenv_replace_run : "$_now" "$_was" && return
    if [ -z "$_now" ]; then
        _result=$_is${_is:+${_was:+:}}$_was
        return
    fi
    _cuenv_without_roots "$_is" "$_was"
    # What the switch took off comes back at the end, unless the user has replaced the whole list.
    case :$_is: in *":${_now%%:*}:"*) ;; *) return 0 ;; esac
    for _entry in $_was; do
        case :$_now:$_is: in
        *":$_entry:"*) ;;
        *) _result=$_result${_result:+${_entry:+:}}$_entry ;;
        esac
    done
}

_cuenv_merge_flags() {
    _cuenv_replace_run " " "$_now" "$_was" || _cuenv_replace_run " " "${_now#"$_was "}" ""
}

# For a variable that the user has changed since, sets $_was to what it should become. Fails to leave it alone.
_cuenv_merge() {
    [ -n "$_is" ] || return 1
    _is=${_is#x} _now=${_now#x} _was=${_was#?}
    case $_lists in
    *:$_name:*) _cuenv_merge_list ;;
    *) case $_flags in *:$_name:*) _cuenv_merge_flags || return 1 ;; *) return 1 ;; esac ;;
    esac
    _was=${_result:+x$_result}
}

# Gives back the variable that was last recalled.
_cuenv_restore() {
    [ -n "$_now$_was" ] || return 0
    unset "_CUENV_${_name}_NOW" "_CUENV_${_name}_WAS"
    [ "$_is" = "$_now" ] || _cuenv_merge || return 0
    case $_was in
    "") unset $_name ;;
    x*) [ "$_was" = "$_is" ] || export "$_name=${_was#x}" ;;
    *) unset $_name && eval "$_name=\${_was#l}" ;;
    esac
}

# NAME...: brings the records up to date for those that the user has changed since the last switch.
_cuenv_catch_up() {
    for _name; do
        _cuenv_recall && continue
        _cuenv_restore
        _cuenv_recall || _cuenv_remember $_name
    done
}

# FOLDERS: deactivating a virtual environment brings back the PATH that it saved, so that follows each switch.
_cuenv_follow_saved_path() {
    [ -n "${_OLD_VIRTUAL_PATH-}" ] || return 0
    _cuenv_without_roots "$_OLD_VIRTUAL_PATH" ""
    _OLD_VIRTUAL_PATH=${1:+$1:}$_result
}

_cuenv_undo() {
    case ${_CUENV_NAMES-} in
    "" | *[!A-Za-z0-9_:]*) ;;
    *)
        _cuenv_is_writable "$_CUENV_NAMES" || return
        for _name in $_CUENV_NAMES; do
            _cuenv_recall
            _cuenv_restore
        done
        ;;
    esac
    _cuenv_follow_saved_path ""
    # While _cuenv_watched is set, the functions that a script of format 1 left keep changing LD_LIBRARY_PATH.
    unset _CUENV_NAMES _cuenv_watched
}
