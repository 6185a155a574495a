noinst_LIBRARIES += librender.a
librender_a_SOURCES = \
    tui/render/compare.c \
    tui/render/compare.h \
    tui/render/consumers.c \
    tui/render/consumers.h \
    tui/render/findings.c \
    tui/render/findings.h \
    tui/render/fleet.c \
    tui/render/fleet.h \
    tui/render/page.c \
    tui/render/page.h \
    tui/render/table.c \
    tui/render/table.h \
    tui/render/toolkits.c \
    tui/render/toolkits.h

bin_PROGRAMS += bin/cuenv
bin_cuenv_LDADD = librender.a libcore.a $(COMMAND_LIBS)
bin_cuenv_SOURCES = \
    tui/cli/command.c \
    tui/cli/command.h \
    tui/cli/commands/cluster/diff.c \
    tui/cli/commands/cluster/group.c \
    tui/cli/commands/cluster/snapshot.c \
    tui/cli/commands/look/compare.c \
    tui/cli/commands/look/group.c \
    tui/cli/commands/look/list.c \
    tui/cli/commands/look/show.c \
    tui/cli/commands/look/which.c \
    tui/cli/commands/other/complete.c \
    tui/cli/commands/other/group.c \
    tui/cli/commands/other/help.c \
    tui/cli/commands/other/settings.c \
    tui/cli/commands/switch/callbacks.c \
    tui/cli/commands/switch/export.c \
    tui/cli/commands/switch/group.c \
    tui/cli/commands/switch/hook.c \
    tui/cli/commands/switch/pin.c \
    tui/cli/commands/switch/select.c \
    tui/cli/message.c \
    tui/cli/message.h \
    tui/cli/output.c \
    tui/cli/output.h \
    tui/main.c

libcore_a_SOURCES += core/workflow/checkup.c core/workflow/checkup.h

helper_PROGRAMS += libexec/cuenv/cuenv-screen
libexec_cuenv_cuenv_screen_LDADD = librender.a $(CORE_LIBS) $(CURSES_LIBS)
libexec_cuenv_cuenv_screen_SOURCES = \
    tui/screen/app.c \
    tui/screen/app.h \
    tui/screen/browser.c \
    tui/screen/browser.h \
    tui/screen/canvas.c \
    tui/screen/canvas.h \
    tui/screen/chrome.c \
    tui/screen/chrome.h \
    tui/screen/common_actions.c \
    tui/screen/common_actions.h \
    tui/screen/geometry.c \
    tui/screen/geometry.h \
    tui/screen/input.c \
    tui/screen/input.h \
    tui/screen/keyboard.c \
    tui/screen/keyboard.h \
    tui/screen/main.c \
    tui/screen/matrix_job.c \
    tui/screen/matrix_job.h \
    tui/screen/preview.c \
    tui/screen/preview.h \
    tui/screen/inquiry.c \
    tui/screen/inquiry.h \
    tui/screen/inquiry_answer.c \
    tui/screen/top_line.c \
    tui/screen/top_line.h \
    tui/screen/view.h \
    tui/screen/views.c \
    tui/screen/views/compare.c \
    tui/screen/views/fix.c \
    tui/screen/views/fix.h \
    tui/screen/views/matrix.c \
    tui/screen/views/matrix.h \
    tui/screen/views/matrix_draw.c \
    tui/screen/views/python.c \
    tui/screen/views/toolkits.c \
    tui/screen/views/which.c \
    tui/screen/watch.c \
    tui/screen/watch.h
