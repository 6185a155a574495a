# shellcheck shell=dash disable=SC2086,SC2154,SC2166
# The functions that the steps of a switch call. posix.c writes those steps, which set $_root, $_names and the rest.

# NAME...: records each variable's present value as the one to go back to.
_cuenv_remember() {
    for _name; do
        eval "_was=\$$_name"
        # Its attributes, among which x means exported. Where the shell cannot tell, it counts as exported.
        case ${BASH_VERSION:-zsh${ZSH_VERSION-}} in
        zsh?*) eval "_result=\${(t)$_name}" ;;
        [5-9].* | 4.4*) eval "_result=\${$_name@a}" ;;
        *) _result=x ;;
        esac
        case $_result in
        *x*) export "_CUENV_${_name}_WAS=x$_was" ;;
        *) export "_CUENV_${_name}_WAS=l$_was" ;;
        esac
    done
}

# Sets $_is to the list $_name, and $_was to the user's own entries of it, without other toolkits.
# Judging a folder takes all its files, so cuenv is asked, but only about a list that may name a toolkit.
_cuenv_read_list() {
    eval "_is=\${$_name-} _was=\${_CUENV_${_name}_WAS#?}"
    _cuenv_may_name_toolkit || return 0
    # The final x guards a line break at the end.
    _result=$("$_program" clean-list -- "$_root" $_name "$_was" "$_before") && _was=${_result%x}
    return 0
}

# A shell would wait for ever on a dead network mount, so it looks only into the folders of LD_LIBRARY_PATH, where
# such a mount stops every program anyway. The signs are those of lies_in_toolkit in other_toolkits.c.
_cuenv_may_name_toolkit() {
    case $_name=$_was in
    *=*/cuenv/roots/* | LD_LIBRARY_PATH=*/stubs*) return 0 ;;
    LD_LIBRARY_PATH=* | "$_name=") ;;
    *) case $_cleaned in *:$_name:*) return 0 ;; *) return 1 ;; esac ;;
    esac
    for _entry in $_was; do
        [ -e "$_entry/../bin/nvcc" -o -e "$_entry/../include/cuda_runtime_api.h" -o -e "$_entry/../../../targets" ] && return 0
    done
    return 1
}

# NAME...: puts the user's own entries behind the toolkit's.
_cuenv_extend_lists() {
    for _name; do
        _cuenv_read_list
        export "$_name=$_is${_was:+:$_was}"
    done
}

# NAME...: puts the user's own flags before the toolkit's.
_cuenv_extend_flags() {
    for _name; do
        eval "_is=\$$_name _was=\${_CUENV_${_name}_WAS#?}"
        export "$_name=${_was:+$_was }$_is"
    done
}

# NAME...: lists that get no entry. One that loses none is not assigned, and so stays exported or not.
_cuenv_clean_lists() {
    for _name; do
        _cuenv_read_list
        if [ -z "$_was" ]; then
            unset $_name "_CUENV_${_name}_NOW"
        else
            [ "$_was" = "$_is" ] || export "$_name=$_was"
            export "_CUENV_${_name}_NOW=x$_was"
        fi
    done
}
