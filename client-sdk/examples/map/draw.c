#include "draw.h"

#include <math.h>
#include <stdio.h>

enum { OUTSIDE = 16, GRASS = 22, UNSEEN_GRASS = 234, ZONE = 94, SOLID = 244, BAR = 236, WHITE = 231, LABEL = 229 };
enum { MAX_AVATARS = 2048 };
#define ROW_ASPECT 2.0F /* A character is twice as tall as it is wide. */

typedef struct camera {
    screen *frame;
    plaza_vec3 center;
    float scale;
} camera;

static int column_of(const camera *view, float x) {
    return view->frame->columns / 2 + (int)lroundf((x - view->center.x) / view->scale);
}

static int row_of(const camera *view, float z) {
    return view->frame->rows / 2 + (int)lroundf((z - view->center.z) / (view->scale * ROW_ASPECT));
}

static plaza_vec3 point_at(const camera *view, int column, int row) {
    int right = column - view->frame->columns / 2, down = row - view->frame->rows / 2;
    return (plaza_vec3){view->center.x + (float)right * view->scale, 0,
                        view->center.z + (float)down * view->scale * ROW_ASPECT};
}

static int clamp(int value, int count) {
    if (value < 0) return 0;
    return value < count ? value : count - 1;
}

/* A wall that is thinner than a cell is widened to one. */
static void draw_box(const camera *view, plaza_box box, uint8_t paper) {
    float sine = sinf(box.yaw), cosine = cosf(box.yaw), reach = hypotf(box.size.x, box.size.z) / 2 + view->scale;
    float half_x = fmaxf(box.size.x, view->scale * (fabsf(cosine) + ROW_ASPECT * fabsf(sine))) / 2;
    float half_z = fmaxf(box.size.z, view->scale * (fabsf(sine) + ROW_ASPECT * fabsf(cosine))) / 2;
    int last_row = clamp(row_of(view, box.center.z + reach), view->frame->rows);
    int last_column = clamp(column_of(view, box.center.x + reach), view->frame->columns);
    for (int row = clamp(row_of(view, box.center.z - reach), view->frame->rows); row <= last_row; row++) {
        for (int column = clamp(column_of(view, box.center.x - reach), view->frame->columns); column <= last_column;
             column++) {
            plaza_vec3 at = point_at(view, column, row);
            float x = at.x - box.center.x, z = at.z - box.center.z;
            if (fabsf(x * cosine - z * sine) <= half_x && fabsf(x * sine + z * cosine) <= half_z) {
                screen_paint(view->frame, column, row, paper);
            }
        }
    }
}

static void draw_park(const camera *view, const plaza_park *park, float view_radius) {
    plaza_park_info info;
    plaza_park_get_info(park, &info, sizeof info);
    for (int row = 0; row < view->frame->rows; row++) {
        for (int column = 0; column < view->frame->columns; column++) {
            plaza_vec3 at = point_at(view, column, row);
            if (at.x < info.min.x || at.x > info.max.x || at.z < info.min.z || at.z > info.max.z) continue;
            bool in_sight = hypotf(at.x - view->center.x, at.z - view->center.z) <= view_radius;
            screen_paint(view->frame, column, row, in_sight ? GRASS : UNSEEN_GRASS);
        }
    }
    plaza_zone zone;
    for (uint32_t i = 0; plaza_park_get_zone(park, i, &zone, sizeof zone); i++) draw_box(view, zone.box, ZONE);
    plaza_solid solid;
    for (uint32_t i = 0; plaza_park_get_solid(park, i, &solid, sizeof solid); i++) {
        bool overhead = solid.box.center.y - solid.box.size.y / 2 > view->center.y + info.avatar_height;
        if (!overhead) draw_box(view, solid.box, SOLID);
    }
    plaza_venue venue;
    for (uint32_t i = 0; plaza_park_get_venue(park, i, &venue, sizeof venue); i++) {
        int half_width = snprintf(NULL, 0, "%s", venue.name) / 2;
        screen_write(view->frame, column_of(view, venue.position.x) - half_width, row_of(view, venue.position.z), LABEL,
                     venue.name);
    }
}

/* The first outfit slot chooses the colour. Whoever has no profile yet is grey. */
static uint8_t colour_of(const char *outfit) {
    static const uint8_t colours[] = {210, 214, 226, 156, 123, 117, 183, 218};
    if (!outfit) return 250;
    unsigned hash = 0;
    while (*outfit) hash = hash * 31 + (unsigned char)*outfit++;
    return colours[hash % sizeof colours];
}

static const char *glyph_of(const plaza_avatar *avatar) {
    static const char *const arrows[] = {"↓", "↘", "→", "↗", "↑", "↖", "←", "↙"};
    if (hypotf(avatar->velocity.x, avatar->velocity.z) < 0.1F) return "•";
    return arrows[(lroundf(avatar->pose.yaw / 0.7853982F) + 8) % 8];
}

static void draw_bar(screen *frame, int row, const char *text) {
    for (int column = 0; column < frame->columns; column++) screen_paint(frame, column, row, BAR);
    screen_write(frame, 1, row, WHITE, text);
}

void draw_map(screen *frame, const plaza_client *client, float scale, const char *place) {
    static plaza_avatar avatars[MAX_AVATARS];
    plaza_client_info info;
    plaza_park_info park;
    plaza_pose own;
    plaza_client_get_info(client, &info, sizeof info);
    plaza_park_get_info(plaza_client_park(client), &park, sizeof park);
    plaza_client_get_pose(client, &own);
    const camera view = {frame, own.position, scale};
    screen_clear(frame, OUTSIDE);
    draw_park(&view, plaza_client_park(client), info.view_radius);

    uint32_t count = plaza_client_get_avatars(client, avatars, MAX_AVATARS, sizeof *avatars);
    const char *nearest = "nobody";
    float nearest_distance = INFINITY;
    for (const plaza_avatar *avatar = avatars; avatar < avatars + (count < MAX_AVATARS ? count : MAX_AVATARS);
         avatar++) {
        plaza_vec3 at = avatar->pose.position;
        screen_write(frame, column_of(&view, at.x), row_of(&view, at.z),
                     colour_of(plaza_client_avatar_outfit(client, avatar->id, 0)), glyph_of(avatar));
        const char *name = plaza_client_avatar_name(client, avatar->id);
        float distance = hypotf(at.x - own.position.x, at.z - own.position.z);
        if (name && distance < nearest_distance) {
            nearest = name;
            nearest_distance = distance;
        }
    }
    screen_write(frame, frame->columns / 2, frame->rows / 2, WHITE, "@");

    char text[320];
    snprintf(text, sizeof text, "%s%s%s | %u in view, shown %u ms late | nearest: %s", park.name, *place ? ": " : "",
             place, count, info.delay_ms, nearest);
    draw_bar(frame, 0, text);
    draw_bar(frame, frame->rows - 1, "arrows or WASD: walk | space: stop | t: tour | + and -: zoom | q: quit");
}
