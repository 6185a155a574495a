libcore_a_SOURCES += \
    config/changes.c \
    config/changes.h \
    config/integration.c \
    config/integration.h \
    config/settings.c \
    config/settings.h \
    config/syntax.c \
    config/syntax.h

EMBEDDED += \
    config/completions/_cuenv \
    config/completions/cuenv \
    config/completions/cuenv.fish \
    config/hooks/fish.fish

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
bashcompletion_DATA = config/completions/cuenv
zshcompletion_DATA = config/completions/_cuenv
fishcompletion_DATA = config/completions/cuenv.fish

EXTRA_DIST += config/conda config/make-deb config/portable
deb: dist
	$(srcdir)/config/make-deb $(distdir).tar.gz $(VERSION)
.PHONY: deb
