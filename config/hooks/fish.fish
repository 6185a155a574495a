set -g _cuenv_notice $_cuenv_notices/$hostname.$fish_pid
set -g _cuenv_pin ''
set -q _CUENV_BEFORE_PIN; and set _cuenv_pin inherited

# Starts a process only when the nearest pin or the selection has changed.
function _cuenv_hook --on-variable PWD --on-event fish_prompt
    set -l folder $PWD/
    set -l key ''
    while test -n "$folder"
        set folder (string replace -r '/[^/]*$' '' -- $folder | string collect)
        test -f "$folder/.cuda-version"; or continue
        test -r "$folder/.cuda-version"; and read -z -n 4096 key <"$folder/.cuda-version"
        set key "$folder/:$key"
        break
    end
    test "$key" != "$_cuenv_pin"; or test -L $_cuenv_notice; or return 0
    set -g _cuenv_pin $key
    _CUENV_NOTICE=$_cuenv_notice $_cuenv_program hook-step fish | builtin source
end

function cuenv
    _CUENV_NOTICE=$_cuenv_notice $_cuenv_program $argv
    set -l result $status
    # These can provide the toolkit that a pin lacked.
    contains -- "$argv[1]" '' install add; and not set -q _CUENV_BEFORE_PIN; and set -g _cuenv_pin ''
    _cuenv_hook
    return $result
end

# As in common.sh: start on the selection, or make an inherited switch whole again.
if not set -q CUENV_TOOLKIT
    test -r $_cuenv_script; and builtin source $_cuenv_script
else if test "x$PATH,x$CUDA_HOME," != "$_CUENV_PATH_NOW,$_CUENV_CUDA_HOME_NOW,$_CUENV_CUDA_ROOT_NOW"
    $_cuenv_program hook-renew fish | builtin source
end
_cuenv_hook
