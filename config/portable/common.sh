# shellcheck shell=sh disable=SC2034,SC2154
# What the scripts of the portable build share. Each sets $here to this folder, and takes the processor as $1.
arch=$1
case $arch in
x86_64) debian_arch=amd64 conda_arch=64 ;;
aarch64) debian_arch=arm64 conda_arch=aarch64 ;;
*) echo "There is a portable build for x86_64 and aarch64, not for '$arch'." >&2 && exit 2 ;;
esac

top=$(cd "$here/../.." && pwd)
work=$top/build-portable/$arch
tools=$work/tools   # the compiler and glibc 2.17, from conda-forge
debian=$work/debian # Debian's packages, unpacked
host=$arch-conda-linux-gnu
libraries=$debian/usr/lib/$arch-linux-gnu
includes="-isystem $debian/usr/include -isystem $debian/usr/include/$arch-linux-gnu"

PATH=$tools/bin:$PATH
umask 022
unset MAKEFLAGS CC CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH PKG_CONFIG_PATH
