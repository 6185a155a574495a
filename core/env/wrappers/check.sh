# shellcheck shell=sh disable=SC2154
# The install's files have changed since this root was made. Without a cuenv to bring the root up to date, as
# in a shared tree, it serves for as long as the install is there and is the same release.
if [ -x "$_cuenv_program" ]; then
    "$_cuenv_program" check-root "$_cuenv_root" "$_cuenv_install" || exit 2
elif [ ! -d "$_cuenv_install" ]; then
    printf '%s\n' "${0##*/}: CUDA $_cuenv_release is no longer at $_cuenv_install. Choose another toolkit." >&2
    exit 2
elif [ -n "$_cuenv_mark" ] && ! grep -qs "$_cuenv_mark" "$_cuenv_root/include/cuda_runtime_api.h"; then
    printf '%s\n' "${0##*/}: $_cuenv_install is no longer CUDA $_cuenv_release. Choose another toolkit." >&2
    exit 2
fi
