#include "tui/screen/keyboard.h"

#include <curses.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"

enum {
    KEY_PASTE_START = 0x7fff, /* past every key that curses or a terminal's description defines */
    ESCAPE_MS = 25,
    PAUSE_MS = 100,
    LOST_END_MS = 2000,
};

void cu_keyboard_bracket_pastes(bool wanted) {
    const char *request = wanted ? "\033[?2004h" : "\033[?2004l";
    TEMP_FAILURE_RETRY(write(STDOUT_FILENO, request, strlen(request)));
}

void cu_keyboard_start(void) {
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_MS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    define_key(PASTE_START, KEY_PASTE_START);
    cu_keyboard_bracket_pastes(true);
}

/* How many bytes can be read, after waiting at most MILLISECONDS for the first. */
static size_t wait_for_bytes(int milliseconds) {
    int count = 0;
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, milliseconds) > 0)
        ioctl(STDIN_FILENO, FIONREAD, &count);
    return (size_t)count;
}

static void keep(GString *text, const char *bytes, ssize_t count) {
    if (text->len <= CU_MOST_PASTED_BYTES)
        g_string_append_len(text, bytes, count);
}

static void read_until_pause(GString *text) {
    char bytes[BUFSIZ];
    ssize_t count = 0;
    while (wait_for_bytes(PAUSE_MS) && (count = read(STDIN_FILENO, bytes, sizeof bytes)) > 0)
        keep(text, bytes, count);
    flushinp();
}

/* Keys that were typed after a paste must stay unread. They can only be among the last bytes that wait, so
   there each read asks for no more than the end mark still lacks. */
static size_t safe_to_read(size_t waiting, size_t lacking) {
    if (waiting > CU_MOST_CHARACTERS)
        return MIN(waiting - CU_MOST_CHARACTERS, BUFSIZ);
    return MIN(waiting, lacking);
}

/* Reads a whole paste without curses, which would take seconds over a large one. */
static void read_until_mark(GString *text) {
    char bytes[BUFSIZ];
    const size_t mark_length = strlen(PASTE_END);
    for (size_t matched = 0; matched < mark_length;) {
        const size_t wanted = safe_to_read(wait_for_bytes(LOST_END_MS), mark_length - matched);
        const ssize_t count = read(STDIN_FILENO, bytes, wanted);
        if (count <= 0)
            break;
        for (ssize_t i = 0; i < count; i++) {
            const bool continues = matched < mark_length && bytes[i] == PASTE_END[matched];
            matched = continues ? matched + 1 : bytes[i] == *PASTE_END;
        }
        keep(text, bytes, count);
    }
    if (text->len >= mark_length && g_str_equal(text->str + text->len - mark_length, PASTE_END))
        g_string_truncate(text, text->len - mark_length);
}

GString *cu_keyboard_read_paste(const CuInput *input) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < input->count; i++)
        g_string_append_unichar(text, input->characters[i]);
    if (input->kind == CU_INPUT_PASTE)
        read_until_mark(text);
    else
        read_until_pause(text);
    /* A terminal sends each end of a line as the Enter key does. */
    for (gsize i = 0; i < text->len; i++)
        if (text->str[i] == '\r' && text->str[i + 1] != '\n')
            text->str[i] = '\n';
    return text;
}

CuInput cu_keyboard_read(void) {
    wint_t code = 0;
    int status = get_wch(&code);
    if (status == ERR)
        return (CuInput){.kind = CU_INPUT_NONE};
    if (status == KEY_CODE_YES && code == KEY_PASTE_START)
        return (CuInput){.kind = CU_INPUT_PASTE};
    if (status == KEY_CODE_YES)
        return (CuInput){.kind = CU_INPUT_FUNCTION_KEY, .function_key = (int)code};
    CuInput input = {.kind = CU_INPUT_CHARACTERS};
    for (; status == OK && input.count < CU_MOST_CHARACTERS; status = get_wch(&code))
        input.characters[input.count++] = code == '\r' ? '\n' : code;
    if (status == KEY_CODE_YES)
        ungetch((int)code);
    return input;
}
