/* A grid of coloured characters on an ANSI terminal, and its keys. */
#ifndef MAP_SCREEN_H
#define MAP_SCREEN_H

#include <stdbool.h>
#include <stdint.h>

enum { SCREEN_MAX_COLUMNS = 320, SCREEN_MAX_ROWS = 100 };

/* Colours are indices into the terminal's palette of 256. */
typedef struct screen_cell {
    char glyph[5];
    uint8_t ink, paper;
} screen_cell;

typedef struct screen {
    int columns, rows;
    screen_cell cells[SCREEN_MAX_ROWS][SCREEN_MAX_COLUMNS];
} screen;

/* Takes over the terminal. Returns false if there is none. */
bool screen_open(void);
void screen_close(void);

/* Adopts the terminal's present size. */
void screen_clear(screen *frame, uint8_t paper);

/* Both ignore what falls outside. */
void screen_paint(screen *frame, int column, int row, uint8_t paper);
void screen_write(screen *frame, int column, int row, uint8_t ink, const char *text);

void screen_show(const screen *frame);

/* The next key, or 0. The arrows come as w, a, s and d. */
int screen_key(void);

#endif
