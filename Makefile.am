# The build tree has the layout of an installed one, so that cuenv finds its private programs in either.
helperdir = $(bindir)/../libexec/cuenv

AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE -DBINDIR='"$(bindir)"' \
    $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(CONFIG_CFLAGS) $(ELF_CFLAGS) $(filter -I%,$(CURSES_CFLAGS)) \
    -DNCURSES_WIDECHAR=1
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes \
    -Wmissing-prototypes -Wvla
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr
CORE_LIBS = libcore.a $(GLIB_LIBS) $(JANSSON_LIBS) $(CONFIG_LIBS) $(ELF_LIBS)

bin_PROGRAMS =
helper_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES = libcore.a
libcore_a_SOURCES =
# Text files that the programs carry, each as FILE.inc: one C string.
EMBEDDED =
# Tables of facts, each compiled to C as core/facts/compile.awk describes.
TABLES =
EXTRA_DIST = autogen.sh bootstrap README.md CHANGELOG.md LICENSE $(EMBEDDED) $(TABLES)
BUILT_SOURCES = $(EMBEDDED:=.inc) $(TABLES:.tsv=.rows) $(TABLES:.tsv=.ids)
CLEANFILES = $(BUILT_SOURCES)

%.inc: %
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e '/^ *# shellcheck/d' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $< >$@

COMPILE_TABLE = $(MKDIR_P) $(@D) && LC_ALL=C $(AWK) -f $(srcdir)/core/facts/compile.awk
%.rows: %.tsv core/facts/compile.awk
	$(AM_V_GEN)$(COMPILE_TABLE) -v output=rows $< >$@
%.ids: %.tsv core/facts/compile.awk
	$(AM_V_GEN)$(COMPILE_TABLE) -v output=ids $< >$@
.DELETE_ON_ERROR:

include core/base/local.mk
include core/facts/local.mk
include core/link/local.mk
include core/toolkit/local.mk
include core/resolve/local.mk
include core/python/local.mk
include core/env/local.mk
include tests/local.mk
include core/install/local.mk
include core/doctor/local.mk
include core/cluster/local.mk
include core/workflow/local.mk
include config/local.mk
include gpu/local.mk
include tui/local.mk
include docs/local.mk
