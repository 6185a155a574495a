#!/bin/sh
# Written by cuenv: the host compiler of this toolkit's nvcc.
for own in "${0%/*}"/bin/*-conda*-linux-gnu-g++; do :; done

is_link=
for word; do
    case $word in
    -c | -E | -S | -M | -MM | -fsyntax-only) is_link= && break ;;
    -o*) is_link=yes ;;
    esac
done

# The machine's compiler links, since its libraries serve its own code as well as this one's. Only if it is the older
# does this one's C++ library take the place of its own, as an archive, so that the result needs no run path.
if [ -n "$is_link" ] && machine=$(g++ -dumpversion 2>/dev/null); then
    version=$("$own" -dumpversion)
    [ "${machine%%.*}" -ge "${version%%.*}" ] || set -- "-L${0%/*}/link" "$@"
    exec g++ "$@"
fi

# The machine's headers come after the sysroot's, so that its other libraries are still found.
triplet=${own##*/}
exec "$own" "$@" -idirafter /usr/local/include -idirafter "/usr/include/${triplet%%-*}-linux-gnu" -idirafter /usr/include
