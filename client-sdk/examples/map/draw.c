#include "draw.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include <plaza/query.h>

enum { OUTSIDE = 16, GRASS = 22, UNSEEN_GRASS = 234, ZONE = 94, SOLID = 244, PLATFORM = 25 };
enum { BAR = 236, WHITE = 231, LABEL = 229 };
enum { MAX_AVATARS = 2048, MAX_PROPS = 1024 };
#define ROW_ASPECT 2.0F /* A character is twice as tall as it is wide. */

#define TERRAIN_SIZE 20.0F /* A solid that is wider than this is drawn as ground. */

typedef struct camera {
    screen *frame;
    plaza_vec3 center;
    float scale, radius;
    int64_t server_us;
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

/* What is in the way of someone at the avatar's level, anywhere in the cell. Rising ground is not. */
static uint8_t paper_of(const camera *view, const plaza_park *park, const plaza_park_info *info, plaza_vec3 at) {
    const plaza_world *world = plaza_park_world(park);
    plaza_filter filter = {.time_us = view->server_us};
    plaza_probe head = plaza_probe_point((plaza_vec3){at.x, view->center.y + info->avatar_height, at.z});
    plaza_hit ground;
    bool has_ground = plaza_world_cast(world, &head, (plaza_vec3){0, info->min.y - head.center.y, 0}, &filter, &ground);
    if (!has_ground && view->center.y > info->min.y) { /* A hill may rise over the avatar's head. */
        has_ground = plaza_world_cast(world, &head, (plaza_vec3){0, info->max.y - head.center.y, 0}, &filter, &ground);
    }
    plaza_fixture fixture = {0};
    if (has_ground) plaza_park_get_fixture(park, (uint32_t)ground.user, &fixture, sizeof fixture);
    if (fixture.platform) return PLATFORM;

    bool on_terrain = has_ground && fmaxf(fixture.max.x - fixture.min.x, fixture.max.z - fixture.min.z) > TERRAIN_SIZE;
    float feet = on_terrain ? ground.point.y + view->scale : view->center.y, knee = feet + info->step_height;
    plaza_vec3 size = {view->scale, info->avatar_height - info->step_height, view->scale * ROW_ASPECT};
    plaza_probe cell = plaza_probe_box((plaza_vec3){at.x, knee + size.y / 2, at.z}, (plaza_quat){0, 0, 0, 1}, size);
    if (plaza_world_overlap(world, &cell, &filter, NULL, 0)) return SOLID;
    filter.flags = PLAZA_FIND_TRIGGERS | PLAZA_SKIP_SOLIDS;
    if (plaza_world_overlap(world, &cell, &filter, NULL, 0)) return ZONE;
    return hypotf(at.x - view->center.x, at.z - view->center.z) <= view->radius ? GRASS : UNSEEN_GRASS;
}

static void draw_park(const camera *view, const plaza_park *park) {
    plaza_park_info info;
    plaza_park_get_info(park, &info, sizeof info);
    for (int row = 0; row < view->frame->rows; row++) {
        for (int column = 0; column < view->frame->columns; column++) {
            plaza_vec3 at = point_at(view, column, row);
            if (at.x < info.min.x || at.x > info.max.x || at.z < info.min.z || at.z > info.max.z) continue;
            screen_paint(view->frame, column, row, paper_of(view, park, &info, at));
        }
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

static void draw_bar(screen *frame, int row, const char *text) {
    for (int column = 0; column < frame->columns; column++) screen_paint(frame, column, row, BAR);
    screen_write(frame, 1, row, WHITE, text);
}

static void draw_props(const camera *view, const plaza_client *client) {
    static plaza_prop props[MAX_PROPS];
    uint32_t count = plaza_client_get_props(client, props, MAX_PROPS, sizeof *props);
    for (const plaza_prop *prop = props; prop < props + (count < MAX_PROPS ? count : MAX_PROPS); prop++) {
        plaza_field open = {0};
        plaza_client_get_attribute(client, prop->id, "open", &open);
        screen_write(view->frame, column_of(view, prop->position.x), row_of(view, prop->position.z), LABEL,
                     open.integer ? "□" : "■");
    }
}

static void draw_holdings(screen *frame, const plaza_client *client, const char *news) {
    plaza_holding holdings[8];
    char text[1024];
    int length = 0;
    uint32_t count = plaza_client_get_holdings(client, holdings, 8, sizeof *holdings);
    for (const plaza_holding *at = holdings; at < holdings + (count < 8 ? count : 8); at++) {
        length += snprintf(text + length, sizeof text - (size_t)length, "%s %lld | ", at->name, (long long)at->count);
    }
    snprintf(text + length, sizeof text - (size_t)length, "%s", news);
    if (*text) draw_bar(frame, 1, text);
}

static const char *glyph_of(const plaza_client *client, const plaza_avatar *avatar) {
    if (plaza_client_get_action(client, avatar->id, &(plaza_action){0}, sizeof(plaza_action))) return "!";
    static const char *const arrows[] = {"↓", "↘", "→", "↗", "↑", "↖", "←", "↙"};
    if (hypotf(avatar->velocity.x, avatar->velocity.z) < 0.1F) return "•";
    return arrows[(lroundf(avatar->pose.yaw / 0.7853982F) + 8) % 8];
}

void draw_map(screen *frame, const plaza_client *client, float scale, const char *place, const char *news) {
    static plaza_avatar avatars[MAX_AVATARS];
    plaza_client_info info;
    plaza_park_info park;
    plaza_pose own;
    plaza_client_get_info(client, &info, sizeof info);
    plaza_park_get_info(plaza_client_park(client), &park, sizeof park);
    plaza_client_get_pose(client, &own);
    const camera view = {frame, own.position, scale, info.view_radius, info.server_time_us};
    screen_clear(frame, OUTSIDE);
    draw_park(&view, plaza_client_park(client));
    draw_props(&view, client);

    uint32_t count = plaza_client_get_avatars(client, avatars, MAX_AVATARS, sizeof *avatars);
    const char *nearest = "nobody";
    float nearest_distance = INFINITY;
    for (const plaza_avatar *avatar = avatars; avatar < avatars + (count < MAX_AVATARS ? count : MAX_AVATARS);
         avatar++) {
        plaza_vec3 at = avatar->pose.position;
        screen_write(frame, column_of(&view, at.x), row_of(&view, at.z),
                     colour_of(plaza_client_avatar_outfit(client, avatar->id, 0)), glyph_of(client, avatar));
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
    draw_holdings(frame, client, news);
    draw_bar(frame, frame->rows - 1,
             "arrows or WASD: walk | space: stop | e: open or greet | c: stick a card | t: tour | + -: zoom | q: quit");
}
