/* Reads the terminal's input, and tells pasted text from keys. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Keys are Unicode characters, or curses' function keys moved clear of them. */
#define CU_KEY(curses_key) (-(curses_key))
#define CU_KEY_CONTROL(letter) ((letter)&0x1f)
enum { CU_KEY_ENTER = '\n', CU_KEY_ESCAPE = 27 };

typedef enum {
    CU_INPUT_NONE,
    CU_INPUT_FUNCTION_KEY, /* also a click or a resize */
    CU_INPUT_CHARACTERS,   /* all that were waiting: typed, or pasted on a terminal that does not say so */
    CU_INPUT_PASTE,        /* it has begun: cu_keyboard_read_paste must follow */
} CuInputKind;

/* More characters than this at once were not typed. */
enum { CU_MOST_CHARACTERS = 256 };
/* Of a longer paste only the start is kept, and it is longer than this. */
enum { CU_MOST_PASTED_BYTES = 64 * 1024 * 1024 };

typedef struct {
    CuInputKind kind;
    int function_key; /* as curses numbers it */
    gunichar characters[CU_MOST_CHARACTERS];
    guint count;
} CuInput;

/* Asks the terminal to mark where a paste starts and ends, or to stop that. Safe in a signal handler. */
void cu_keyboard_bracket_pastes(bool wanted);
/* Call once, after curses has started. */
void cu_keyboard_start(void);
/* What is waiting, if anything is. */
CuInput cu_keyboard_read(void);
/* The text of the paste that INPUT starts, with its lines ending in newlines. A paste that the terminal did
   not mark ends when the input pauses. */
GString *cu_keyboard_read_paste(const CuInput *input);
