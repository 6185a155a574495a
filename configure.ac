AC_INIT([cuenv], [0.1.0])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_SRCDIR([tui/main.c])

dnl configure clears away core dumps with `rm -f core`, which would complain of the folder of that name.
rm() {
  if test "$1 $2" = "-f core"; then shift; shift; set -- -f "$@"; fi
  command rm "$@"
}

AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install the package pkg-config])])
PKG_PROG_PKG_CONFIG

dnl CU_NEED(PREFIX, MODULE, DEBIAN, FEDORA, ARCH): all that is missing is named at once, at the end.
AC_DEFUN([CU_NEED], [PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing
  $2: package $3 (apt), $4 (dnf) or $5 (pacman)"])])
missing=
CU_NEED([GLIB], [glib-2.0 >= 2.70], [libglib2.0-dev], [glib2-devel], [glib2])
CU_NEED([CONFIG], [libconfig], [libconfig-dev], [libconfig-devel], [libconfig])
CU_NEED([JANSSON], [jansson >= 2.11], [libjansson-dev], [jansson-devel], [jansson])
CU_NEED([ELF], [libelf], [libelf-dev], [elfutils-libelf-devel], [libelf])
CU_NEED([CURSES], [ncursesw], [libncurses-dev], [ncurses-devel], [ncurses])
CU_NEED([CURL], [libcurl], [libcurl4-openssl-dev], [libcurl-devel], [curl])
CU_NEED([ARCHIVE], [libarchive], [libarchive-dev], [libarchive-devel], [libarchive])
CU_NEED([ZSTD], [libzstd], [libzstd-dev], [libzstd-devel], [zstd])
CU_NEED([LZMA], [liblzma], [liblzma-dev], [xz-devel], [xz])
CU_NEED([CRYPTO], [libcrypto], [libssl-dev], [openssl-devel], [openssl])
dnl Its module has two names.
PKG_CHECK_EXISTS([msgpack-c], [msgpack=msgpack-c], [msgpack=msgpack])
CU_NEED([MSGPACK], [$msgpack], [libmsgpack-dev], [msgpack-devel], [msgpack-c])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([these libraries are missing; ./bootstrap installs them:$missing])])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [
  AC_MSG_WARN([make check needs cmocka: package libcmocka-dev (apt), libcmocka-devel (dnf) or cmocka (pacman)])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
