# shellcheck shell=dash
_cuenv_replace() {
    _kept=$1$_is$1
    case $_kept in *"$1$2$1"*) [ -n "$2" ] || return 1 ;; *) return 1 ;; esac
    _kept=${_kept%%"$1$2$1"*}${3:+$1$3}$1${_kept#*"$1$2$1"}
    _kept=${_kept%?}
}
# The user has changed the variable since: take out only what the switch put in.
_cuenv_merge() {
    [ -n "$_is" ] || return 1
    _is=${_is#x} _now=${_now#x} _was=${_was#?}
    case $_name in
    LDFLAGS | NVCC_APPEND_FLAGS)
        _cuenv_replace " " "$_now" "$_was" || _cuenv_replace " " "-Xlinker ${_now##*-Xlinker }" "" || return 1
        ;;
    PATH | CPATH | C_INCLUDE_PATH | CPLUS_INCLUDE_PATH | LIBRARY_PATH | PKG_CONFIG_PATH | LD_LIBRARY_PATH | LD_RUN_PATH)
        _cuenv_replace : "$_now" "$_was" || {
            # Shells disagree on whether a final colon starts an entry.
            _kept="" _is=${_is:+$_is:} _entry=${_is}end
            for _entry in $_entry; do
                case $_entry in */cuenv/roots/*) case :$_was: in *":$_entry:"*) ;; *) continue ;; esac ;; esac
                _kept=$_kept:$_entry
            done
            _kept=${_kept%:end}
            [ -n "$_now" ] || _kept=${_is:+:${_is%:}}${_was:+:$_was} _was=""
            case :$_is in *":${_now%%:*}:"*) ;; *) _was="" ;; esac
            for _entry in $_was; do
                case :$_now:$_is in *":$_entry:"*) ;; *) _kept=$_kept${_entry:+:$_entry} ;; esac
            done
        }
        ;;
    *) return 1 ;;
    esac
    _kept=${_kept#?}
    _was=${_kept:+x$_kept}
}
for _name in $1; do
    _cuenv_recall "$_name" || :
    [ -n "$_now$_was" ] || continue
    unset "_CUENV_${_name}_NOW" "_CUENV_${_name}_WAS"
    [ "$_is" = "$_now" ] || _cuenv_merge || continue
    case $_was in
    x*) export "$_name=${_was#x}" ;;
    "") unset "$_name" ;;
    *) unset "$_name" && eval "$_name=\${_was#l}" ;;
    esac
done
