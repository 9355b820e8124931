#include "loadtest/report/chart.h"

#include <math.h>

enum {
    WIDTH = 340,
    LEFT = 44,
    RIGHT = 24,
    TOP = 8,
    BOTTOM = 24,
    SHORT = 130,
    MOST_TICKS = 12,
    SQUARE = WIDTH - LEFT - RIGHT
};

typedef struct axis {
    double low, high;
    const char *unit;
    bool logarithmic; /* If so, the axis's ends are powers of ten. */
} axis;

typedef struct frame {
    FILE *out;
    axis x, y;
    int height;
} frame;

/* 1, 2 or 5 times a power of ten, so that the span has two to five ticks. */
static double tick_of(double span) {
    double power = pow(10, floor(log10(span / 5)));
    if (span / power <= 10) return 2 * power;
    return span / power <= 25 ? 5 * power : 10 * power;
}

static double share(const axis *along, double value) {
    if (along->logarithmic) value = log10(fmax(value, 1e-9));
    return fmin(fmax((value - along->low) / (along->high - along->low), 0), 1);
}

static double across(const frame *self, double x) {
    return LEFT + share(&self->x, x) * SQUARE;
}

static double down(const frame *self, double y) {
    return TOP + (1 - share(&self->y, y)) * self->height;
}

static void draw_ticks(const frame *self, const axis *along) {
    double low = fmin(along->low, along->high), high = fmax(along->low, along->high);
    double step = along->logarithmic ? 1 : tick_of(high - low), first = ceil(low / step - 1e-9);
    for (int i = 0; i < MOST_TICKS && (first + i) * step <= high + step * 1e-9; i++) {
        double value = along->logarithmic ? pow(10, first + i) : (first + i) * step;
        if (along == &self->x) {
            fprintf(self->out, "<path class=grid d='M%.1f %dv%d'/><text x=%.1f y=%d text-anchor=middle>%g%s</text>",
                    across(self, value), TOP, self->height, across(self, value), TOP + self->height + 16, value,
                    along->unit);
        } else {
            fprintf(self->out, "<path class=grid d='M%d %.1fh%d'/><text x=%d y=%.1f text-anchor=end>%g%s</text>", LEFT,
                    down(self, value), SQUARE, LEFT - 5, down(self, value) + 4, value, along->unit);
        }
    }
}

/* Call it after the caption's text. */
static void begin(const frame *self) {
    fprintf(self->out, "</figcaption><svg viewBox='0 0 %d %d'>", WIDTH, TOP + self->height + BOTTOM);
    draw_ticks(self, &self->x);
    draw_ticks(self, &self->y);
}

static void end(const frame *self) {
    fputs("</svg></figure>\n", self->out);
}

static void line_to(const frame *self, bool joined, double x, double y) {
    fprintf(self->out, joined ? "L%.1f %.1f" : "M%.1f %.1fh0", across(self, x), down(self, y));
}

void plaza_chart_series(FILE *out, const char *title, const plaza_ratio values[PLAZA_MOMENTS], double step_s) {
    int count = 0;
    double most = 0;
    for (int i = 0; i < PLAZA_MOMENTS; i++) {
        if (values[i].whole > 0) count = i + 1;
        most = fmax(most, plaza_ratio_value(values[i]));
    }
    if (count == 0) return;
    double step = tick_of(most > 0 ? most : 1);
    const frame self = {out, {0, count * step_s, " s", false}, {0, (floor(most / step) + 1) * step, "", false}, SHORT};
    fprintf(out, "<figure><figcaption>%s", title);
    begin(&self);
    fputs("<path class=first d='", out);
    for (int i = 0; i < count; i++) {
        if (values[i].whole > 0) {
            line_to(&self, i > 0 && values[i - 1].whole > 0, (i + 0.5) * step_s, plaza_ratio_value(values[i]));
        }
    }
    fputs("'/>", out);
    end(&self);
}

void plaza_chart_errors(FILE *out, const plaza_histogram *near, const plaza_histogram *far) {
    enum { STEPS = 400 };
    if (near->count == 0) return;
    const frame self = {
        out, {-1, fmax(ceil(log10(fmax(near->max, far->max))), 1), " cm", true}, {0, 100, "%", false}, SQUARE};
    fputs("<figure><figcaption>Frames within an error: <b class=first>near</b>, <b class=second>far</b>", out);
    begin(&self);
    const plaza_histogram *const both[] = {near, far};
    for (int which = 0; which < 2 && both[which]->count; which++) {
        fprintf(out, "<path class=%s d='", which ? "second" : "first");
        for (int i = 1; i <= STEPS; i++) {
            line_to(&self, i > 1, plaza_histogram_quantile(both[which], (double)i / STEPS), 100.0 * i / STEPS);
        }
        fputs("'/>", out);
    }
    end(&self);
}

/* Seen from above, where +Z runs down the page if +X runs to the right. */
static frame from_above(FILE *out, plaza_spot low, plaza_spot high) {
    double half = fmax(fmax(high.x - low.x, high.z - low.z), 0.5) / 2, x = (low.x + high.x) / 2,
           z = (low.z + high.z) / 2;
    return (frame){out, {x - half, x + half, "", false}, {z + half, z - half, "", false}, SQUARE};
}

void plaza_chart_density(FILE *out, const plaza_recording *recording) {
    const plaza_spot low = recording->map[0], high = recording->map[1];
    const plaza_spot cell = {(high.x - low.x) / PLAZA_MAP_SIDE, (high.z - low.z) / PLAZA_MAP_SIDE};
    double most = 0;
    for (int i = 0; i < PLAZA_MAP_SIDE * PLAZA_MAP_SIDE; i++) {
        most = fmax(most, recording->people[i / PLAZA_MAP_SIDE][i % PLAZA_MAP_SIDE]);
    }
    if (most == 0) return;
    const frame self = from_above(out, low, high);
    fprintf(out, "<figure><figcaption>People: at most %.2g to a square metre", most / (cell.x * cell.z));
    begin(&self);
    for (int row = 0; row < PLAZA_MAP_SIDE; row++) {
        for (int column = 0; column < PLAZA_MAP_SIDE; column++) {
            double people = recording->people[row][column], x = low.x + column * cell.x, z = low.z + row * cell.z;
            if (people <= 0) continue;
            fprintf(out, "<rect x=%.2f y=%.2f width=%.2f height=%.2f opacity=%.2f />", across(&self, x), down(&self, z),
                    across(&self, x + cell.x) - across(&self, x), down(&self, z + cell.z) - down(&self, z),
                    0.05 + 0.95 * people / most);
        }
    }
    end(&self);
}

void plaza_chart_track(FILE *out, const plaza_track *track) {
    enum { FRAMES_PER_DOT = 12 };
    const int count = (int)track->count;
    plaza_spot low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    double worst = 0;
    for (int i = 0; i < count; i++) {
        const plaza_spot truth = track->truth[i], drawn = track->drawn[i];
        low = (plaza_spot){fmin(low.x, fmin(truth.x, drawn.x) - 0.2), fmin(low.z, fmin(truth.z, drawn.z) - 0.2)};
        high = (plaza_spot){fmax(high.x, fmax(truth.x, drawn.x) + 0.2), fmax(high.z, fmax(truth.z, drawn.z) + 0.2)};
        worst = fmax(worst, hypot(truth.x - drawn.x, truth.z - drawn.z));
    }
    if (count < FRAMES_PER_DOT) return;
    const frame self = from_above(out, low, high);
    fprintf(out, "<figure><figcaption><b class=first>True</b> and <b class=second>drawn</b>: at most %.1f cm apart",
            worst * 100);
    begin(&self);
    fputs("<path class=first d='", out);
    for (int i = 0; i < count; i++) line_to(&self, i > 0, track->truth[i].x, track->truth[i].z);
    fputs("'/><path class='second dots' d='", out);
    for (int i = 0; i < count; i += FRAMES_PER_DOT) line_to(&self, false, track->drawn[i].x, track->drawn[i].z);
    fputs("'/>", out);
    end(&self);
}
