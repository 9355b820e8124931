#include "screen.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static struct termios original;

bool screen_open(void) {
    static char buffer[1 << 18]; /* A whole frame leaves at once, so that it does not tear. */
    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &original) != 0) return false;
    struct termios raw = original;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = raw.c_cc[VTIME] = 0;
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    fputs("\033[?1049h\033[?25l\033[?7l", stdout); /* The second screen, without a cursor or wrapping. */
    return true;
}

void screen_close(void) {
    fputs("\033[0m\033[?7h\033[?25h\033[?1049l", stdout);
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &original);
}

void screen_clear(screen *frame, uint8_t paper) {
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    }
    frame->columns = size.ws_col < SCREEN_MAX_COLUMNS ? size.ws_col : SCREEN_MAX_COLUMNS;
    frame->rows = size.ws_row < SCREEN_MAX_ROWS ? size.ws_row : SCREEN_MAX_ROWS;
    for (int row = 0; row < frame->rows; row++) {
        for (int column = 0; column < frame->columns; column++) screen_paint(frame, column, row, paper);
    }
}

static screen_cell *cell_at(screen *frame, int column, int row) {
    return column >= 0 && column < frame->columns && row >= 0 && row < frame->rows ? &frame->cells[row][column] : NULL;
}

void screen_paint(screen *frame, int column, int row, uint8_t paper) {
    screen_cell *cell = cell_at(frame, column, row);
    if (cell) *cell = (screen_cell){.glyph = " ", .paper = paper};
}

void screen_write(screen *frame, int column, int row, uint8_t ink, const char *text) {
    for (size_t length; *text; text += length, column++) {
        for (length = 1; length < 4 && (text[length] & 0xC0) == 0x80;) length++;
        screen_cell *cell = cell_at(frame, column, row);
        if (!cell) continue;
        *cell = (screen_cell){.ink = ink, .paper = cell->paper};
        memcpy(cell->glyph, text, length);
    }
}

void screen_show(const screen *frame) {
    int ink = -1, paper = -1;
    for (int row = 0; row < frame->rows; row++) {
        printf("\033[%d;1H", row + 1);
        for (const screen_cell *cell = frame->cells[row]; cell < frame->cells[row] + frame->columns; cell++) {
            if (cell->paper != paper) printf("\033[48;5;%dm", paper = cell->paper);
            if (cell->ink != ink && *cell->glyph != ' ') printf("\033[38;5;%dm", ink = cell->ink);
            fputs(cell->glyph, stdout);
        }
    }
    fflush(stdout);
}

int screen_key(void) {
    char key = 0, sequence[2];
    if (read(STDIN_FILENO, &key, 1) != 1) return 0;
    if (key != '\033' || read(STDIN_FILENO, sequence, 2) != 2) return key;
    return sequence[1] >= 'A' && sequence[1] <= 'D' ? "wsda"[sequence[1] - 'A'] : 0;
}
