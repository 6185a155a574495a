/* The running screen, and what it offers to views. */
#pragma once

#include "core/toolkit/machine.h"
#include "tui/screen/inquiry.h"
#include "tui/screen/view.h"

typedef struct CuPane CuPane;
struct CuPane {
    const CuView *view;
    void *state;
    CuBrowser browser;
    CuPane *covered; /* the pane that this one hides for a while, or NULL */
    int tab_end;     /* the column after its title */
};

typedef void (*CuAnswerCallback)(CuApp *app, void *data, const char *answer);

/* A line of text that is being asked for. */
typedef struct {
    const char *label; /* NULL while nothing is asked */
    GString *text;
    CuAnswerCallback on_enter;
    void *data;
} CuPrompt;

struct CuApp {
    CuContext *context;
    CuMachine *machine; /* NULL only while the first screen is painted, when no view is called */
    CuInquiry *checkup; /* of that machine */
    int problems_start; /* the column at which the top line counts them */
    GHashTable *marked; /* ids of toolkits */
    CuPane *panes;
    guint pane_count;
    CuPane *pane; /* the one shown */
    GArray *watches;
    CuRole message_role;
    char *message;
    char *command;        /* the one that does what the message reports */
    char *farewell;       /* printed after the screen closes */
    CuAppCallback on_yes; /* set while the message is a question */
    void *on_yes_data;
    CuPrompt prompt;
    bool filtering;
    bool helping;
    CuBrowser help;
    bool quitting;
};

CuApp *cu_app_new(CuContext *context);
void cu_app_free(CuApp *app);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CuApp, cu_app_free)

/* Shows a message until the next key. COMMAND, which may be NULL, is the one that does the same. */
void cu_app_say(CuApp *app, CuRole role, const char *command, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Asks a question that `y` answers by calling ON_YES, and any other key declines. */
void cu_app_confirm(CuApp *app, const char *question, CuAppCallback on_yes, void *data);
/* Asks for a line of text, which starts as INITIAL. Enter calls ON_ENTER unless the line is empty. */
void cu_app_ask(CuApp *app, const char *label, const char *initial, CuAnswerCallback on_enter, void *data);

/* Reads the machine again, and starts a new checkup. Every CuToolkit from before is gone. */
void cu_app_reload(CuApp *app);
void cu_app_show(CuApp *app, guint index);
/* The same for a view in cu_views. */
void cu_app_show_view(CuApp *app, const CuView *view);
/* Shows VIEW in place of the current one until cu_app_uncover, and gives its new state. */
void *cu_app_cover(CuApp *app, const CuView *view);
void cu_app_uncover(CuApp *app);
/* What the pane's view is doing in the background, such as "An install is running", or NULL. */
const char *cu_app_work(CuApp *app, const CuPane *pane);
/* Selects a toolkit, or with NULL none, and says so. */
void cu_app_select(CuApp *app, const CuToolkit *toolkit);
/* The marked toolkits, in the list's order. The result borrows them. */
GPtrArray *cu_app_marked(const CuApp *app);

/* Calls CALL whenever FD can be read or has closed, and repaints, until cu_app_unwatch. */
void cu_app_watch(CuApp *app, int fd, CuAppCallback call, void *data);
/* Calls CALL once after a delay, and repaints. */
void cu_app_after(CuApp *app, int milliseconds, CuAppCallback call, void *data);
/* Ends every watch and delay with this callback and data. */
void cu_app_unwatch(CuApp *app, CuAppCallback call, const void *data);
