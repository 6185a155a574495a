#!/bin/sh
# Writes configure and Makefile.in. A release tarball has both already.
set -eu
cd "$(dirname "$0")"
exec autoreconf --install
