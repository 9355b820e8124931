#include "client-sdk/core/far_crowd.h"

#include "sim/base/alloc.h"

enum {
    FADE_US = 500000,
    TURN_US = 300000,
    DIRECTING_US = 250000, /* For all the goals of one map. */
    GOAL_TRIES = 4,
    PLACE_TRIES = 16, /* Where none finds ground, people fly, or ride, or their floor has yet to arrive. */
};
#define NO_CELL UINT32_MAX
#define NEVER INT64_MAX
#define WALKING_SPEED 1.4F
#define SLOWEST_SPEED 0.7F
#define WALK_SECONDS 1.3F /* A little longer than a map lasts, so that nobody stops to wait for the next. */
#define FLOOR_GAP 2.0F    /* Someone is on a cell's floor within this height of it. */
#define GROUND_SEARCH 1.5F
#define FADING_ROOM 0.1F /* The share of the capacity that is kept for figures that fade out. */
#define NAMED_SHARE 0.9F /* Of the avatars' mean distance. Everyone who is nearer than that is an avatar. */

typedef enum purpose { STAY, APPEAR, WALK, WALK_IN } purpose;

typedef struct plaza_far_figure {
    plaza_vec3 from, to;
    int64_t start_us, end_us;    /* Of the walk between them. */
    int64_t shown_us, hidden_us; /* When it began to fade in and out, or NEVER. */
    float former_yaw, yaw;       /* It turns from the one to the other as the walk begins. */
    uint32_t number, cell;
    purpose purpose;
} figure;

typedef struct plaza_far_map {
    int64_t sent_us;
    plaza_vec3 origin;
    float side;
    uint32_t count;
    plaza_crowd_cell cells[PLAZA_CROWD_MAX_CELLS];
    uint32_t vacancies[PLAZA_CROWD_MAX_CELLS], walks[PLAZA_CROWD_MAX_CELLS]; /* That no figure has taken yet. */
    plaza_vec3 viewer;
    float named_radius; /* No figure belongs this near the viewer. */
} far_map;

bool plaza_client_far_crowd_resize(plaza_client_far_crowd *crowd, uint32_t capacity) {
    if (capacity == crowd->capacity) return true;
    figure *figures = capacity ? plaza_alloc(crowd->allocator, capacity, sizeof *figures) : NULL;
    far_map *map = figures ? plaza_alloc(crowd->allocator, 1, sizeof *map) : NULL;
    if (capacity && !map) {
        plaza_free(crowd->allocator, figures);
        return false;
    }
    plaza_client_far_crowd_release(crowd);
    crowd->figures = figures;
    crowd->map = map;
    crowd->capacity = capacity;
    plaza_client_far_crowd_clear(crowd);
    return true;
}

void plaza_client_far_crowd_release(plaza_client_far_crowd *crowd) {
    plaza_free(crowd->allocator, crowd->figures);
    plaza_free(crowd->allocator, crowd->map);
}

void plaza_client_far_crowd_clear(plaza_client_far_crowd *crowd) {
    crowd->count = crowd->next_to_direct = 0;
    if (crowd->map) crowd->map->sent_us = INT64_MIN;
}

static plaza_vec3 position_at(const figure *self, int64_t now_us) {
    if (now_us >= self->end_us) return self->to;
    return vec3_lerp(self->from, self->to, (float)(now_us - self->start_us) / (float)(self->end_us - self->start_us));
}

static float yaw_at(const figure *self, int64_t now_us) {
    return plaza_lerp_angle(self->former_yaw, self->yaw, fminf((float)(now_us - self->start_us) / TURN_US, 1));
}

/* ---- The map */

static plaza_vec3 corner_of(const far_map *map, const plaza_crowd_cell *cell) {
    return vec3_add(map->origin, vec3((float)cell->column * map->side, (float)cell->height * PLAZA_CROWD_HEIGHT_STEP,
                                      (float)cell->row * map->side));
}

/* A cell with at least so many vacancies, on the floor of this place, in its square or one that is so many squares from
 * it. */
static uint32_t find_cell(const far_map *map, plaza_vec3 place, int32_t columns, int32_t rows, uint32_t vacancies) {
    int32_t column = (int32_t)floorf((place.x - map->origin.x) / map->side) + columns;
    int32_t row = (int32_t)floorf((place.z - map->origin.z) / map->side) + rows;
    uint32_t low = 0;
    for (uint32_t high = map->count; low < high;) {
        const plaza_crowd_cell *middle = &map->cells[(low + high) / 2];
        bool is_before = middle->row < row || (middle->row == row && middle->column < column);
        if (is_before) {
            low = (low + high) / 2 + 1;
        } else {
            high = (low + high) / 2;
        }
    }
    for (; low < map->count && map->cells[low].row == row && map->cells[low].column == column; low++) {
        float gap = fabsf(corner_of(map, &map->cells[low]).y - place.y);
        if (map->vacancies[low] >= vacancies && gap <= fmaxf(FLOOR_GAP, map->side / 4)) return low;
    }
    return NO_CELL;
}

static uint32_t take_vacancy(far_map *map, plaza_vec3 place) {
    uint32_t cell = find_cell(map, place, 0, 0, 1);
    if (cell != NO_CELL) map->vacancies[cell]--;
    return cell;
}

/* In the nearest of the squares around this place that has one. */
static uint32_t take_vacancy_nearby(far_map *map, plaza_vec3 place) {
    uint32_t best = NO_CELL;
    float best_distance = INFINITY;
    for (int32_t i = 0; i < 9; i++) {
        uint32_t cell = find_cell(map, place, i % 3 - 1, i / 3 - 1, 1);
        if (cell == NO_CELL) continue;
        plaza_vec3 corner = corner_of(map, &map->cells[cell]);
        float distance =
            vec3_distance(place, vec3_clamp(place, corner, vec3_add(corner, vec3(map->side, 0, map->side))));
        if (distance >= best_distance) continue;
        best = cell;
        best_distance = distance;
    }
    if (best != NO_CELL) map->vacancies[best]--;
    return best;
}

/* The server leaves out a square with few people, so someone in such a square is not on the map. A square that has
 * more avatars than it counts shows that one of them was counted next door. */
static void subtract_person(far_map *map, plaza_vec3 place) {
    if (find_cell(map, place, 0, 0, 0) != NO_CELL) take_vacancy_nearby(map, place);
}

/* An avatar is counted where its newest sample has it, which is about as old as the map. */
static void subtract_named(far_map *map, const plaza_client_session *session, const plaza_remote_avatars *remotes) {
    float distances = 0;
    subtract_person(map, map->viewer);
    for (uint32_t place = 0; place < remotes->count; place++) {
        const plaza_remote_avatar *remote = remotes->list[place];
        const plaza_path *curve = &remote->playback.curve;
        if (remote->departed || remote->appearance.is_npc || curve->count == 0) continue;
        plaza_pose last = plaza_codec_pose(&session->codec, &curve->samples[curve->count - 1]);
        plaza_vec3 position = plaza_park_pose_in_motion(session->park, last, map->sent_us).position;
        subtract_person(map, position);
        float distance = vec3_distance(position, map->viewer);
        if (!remote->is_performer && distance <= session->params.view_radius) distances += distance;
    }
    map->named_radius = remotes->count ? NAMED_SHARE * distances / (float)remotes->count : 0;
}

/* Scales the vacancies down to what the capacity holds. Remainders carry over, so that sparse places keep their share.
 */
static void thin(far_map *map, uint32_t capacity) {
    uint64_t total = 0, room = capacity - (uint64_t)((float)capacity * FADING_ROOM), carried = 0;
    for (uint32_t i = 0; i < map->count; i++) total += map->vacancies[i];
    for (uint32_t i = 0; total > room && i < map->count; i++) {
        carried += map->vacancies[i] * room;
        map->vacancies[i] = (uint32_t)(carried / total);
        carried %= total;
    }
    for (uint32_t i = 0; i < map->count; i++) {
        map->walks[i] = (map->vacancies[i] * map->cells[i].moving + PLAZA_CROWD_SHARES / 2) / PLAZA_CROWD_SHARES;
    }
}

/* ---- Giving each figure its square */

static bool is_among_named(const far_map *map, plaza_vec3 place) {
    return vec3_distance(place, map->viewer) < map->named_radius;
}

static bool take_walk(far_map *map, uint32_t cell) {
    if (map->walks[cell] == 0) return false;
    map->walks[cell]--;
    return true;
}

static void remove_faded(plaza_client_far_crowd *crowd, int64_t now_us) {
    uint32_t kept = 0;
    for (const figure *self = crowd->figures; self < crowd->figures + crowd->count; self++) {
        if (self->shown_us != NEVER && self->hidden_us > now_us - FADE_US) crowd->figures[kept++] = *self;
    }
    crowd->count = kept;
}

/* Those who stand keep their places first, so that it is the walkers who make up a difference. */
static void keep_in_place(plaza_client_far_crowd *crowd, int64_t now_us, bool walkers) {
    for (figure *self = crowd->figures; self < crowd->figures + crowd->count; self++) {
        if ((now_us < self->end_us) != walkers) continue;
        plaza_vec3 place = position_at(self, now_us);
        bool may_stay = self->hidden_us == NEVER && !is_among_named(crowd->map, place);
        self->cell = may_stay ? take_vacancy(crowd->map, place) : NO_CELL;
        self->purpose = walkers && self->cell != NO_CELL && take_walk(crowd->map, self->cell) ? WALK : STAY;
    }
}

static void move_surplus(plaza_client_far_crowd *crowd, int64_t now_us) {
    for (figure *self = crowd->figures; self < crowd->figures + crowd->count; self++) {
        if (self->cell != NO_CELL || self->hidden_us != NEVER) continue;
        plaza_vec3 place = position_at(self, now_us);
        if (!is_among_named(crowd->map, place)) self->cell = take_vacancy_nearby(crowd->map, place);
        if (self->cell == NO_CELL) {
            self->hidden_us = now_us;
        } else {
            take_walk(crowd->map, self->cell);
            self->purpose = WALK_IN;
        }
    }
}

static void fill_vacancies(plaza_client_far_crowd *crowd) {
    far_map *map = crowd->map;
    for (figure *self = crowd->figures; self < crowd->figures + crowd->count; self++) {
        if (self->cell != NO_CELL && self->purpose == STAY && take_walk(map, self->cell)) self->purpose = WALK;
    }
    for (uint32_t cell = 0; cell < map->count; cell++) {
        for (; map->vacancies[cell] && crowd->count < crowd->capacity; map->vacancies[cell]--) {
            crowd->figures[crowd->count++] = (figure){
                .shown_us = NEVER, .hidden_us = NEVER, .number = crowd->numbered++, .cell = cell, .purpose = APPEAR};
        }
    }
}

bool plaza_client_far_crowd_take(plaza_client_far_crowd *crowd, const plaza_client_session *session,
                                 const plaza_remote_avatars *remotes, plaza_vec3 viewer,
                                 const Plaza__CrowdMap *message) {
    far_map *map = crowd->map;
    int64_t sent_us = plaza_client_session_sent_us(session, message->time_us);
    crowd->received_maps++;
    crowd->received_bytes +=
        plaza__server_message__get_packed_size(&PLAZA_TO_CLIENT(CROWD_MAP, crowd_map, (Plaza__CrowdMap *)message));
    if (!map || sent_us <= map->sent_us) return true;
    if (!plaza_read_crowd_cells(message, map->cells)) return false;
    map->sent_us = sent_us;
    map->origin = session->codec.origin;
    map->side = (float)message->cell_m;
    map->count = message->cell_count;
    map->viewer = viewer;
    for (uint32_t i = 0; i < map->count; i++) map->vacancies[i] = map->cells[i].count;
    subtract_named(map, session, remotes);
    thin(map, crowd->capacity);

    remove_faded(crowd, session->now_us);
    keep_in_place(crowd, session->now_us, false);
    keep_in_place(crowd, session->now_us, true);
    move_surplus(crowd, session->now_us);
    fill_vacancies(crowd);
    crowd->next_to_direct = 0;
    return true;
}

/* ---- Goals */

static float angle_of(uint8_t heading) {
    return (float)heading * (2 * PLAZA_PI / PLAZA_CROWD_HEADINGS);
}

static float speed_in(const plaza_crowd_cell *cell) {
    return cell->moving ? (float)cell->speed * PLAZA_CROWD_SPEED_STEP : WALKING_SPEED;
}

/* Puts the place on the ground. Returns false if a figure may not stand there. */
static bool settle(const far_map *map, const plaza_park *park, plaza_vec3 *place, bool may_hover) {
    if (is_among_named(map, *place) || !plaza_park_contains(park, *place)) return false;
    plaza_vec3 ground = vec3(place->x, place->y + park->info.step_height, place->z);
    bool has_ground = plaza_park_find_ground(park, &ground, GROUND_SEARCH);
    if (has_ground) *place = ground;
    return (has_ground || may_hover) && plaza_park_has_room(park, *place);
}

/* Consecutive numbers are spread evenly over the square, by the R2 sequence. */
static plaza_vec3 spot_in(const far_map *map, const plaza_crowd_cell *cell, uint32_t number) {
    plaza_vec3 fraction =
        vec3((float)(uint32_t)(number * UINT64_C(0xC13FA9A9)), 0, (float)(uint32_t)(number * UINT64_C(0x91E10DA5)));
    return vec3_add_scaled(corner_of(map, cell), fraction, map->side * 0x1p-32F);
}

/* A walker goes with the square's flow. Without one it keeps to the square, whose count would otherwise drift. */
static plaza_vec3 propose_goal(plaza_client_far_crowd *crowd, const figure *self, plaza_vec3 here, int try) {
    const far_map *map = crowd->map;
    const plaza_crowd_cell *cell = &map->cells[self->cell];
    plaza_vec3 spot = spot_in(
        map, cell, try == 0 && self->purpose == APPEAR ? self->number : (uint32_t)plaza_random_next(&crowd->random));
    if (self->purpose == APPEAR) return spot;
    plaza_vec3 low = corner_of(map, cell), high = vec3_add(low, vec3(map->side, 0, map->side));
    float stride = speed_in(cell) * WALK_SECONDS;
    if (self->purpose == WALK_IN) {
        plaza_vec3 edge = vec3_clamp(here, low, high);
        return vec3_add(edge, vec3_limit(vec3_sub(spot, edge), stride / 2));
    }
    float yaw = (cell->has_flow ? angle_of(cell->flow) : self->yaw) + plaza_random_range(&crowd->random, -0.3F, 0.3F);
    plaza_vec3 ahead = vec3(here.x + sinf(yaw) * stride, low.y, here.z + cosf(yaw) * stride);
    bool may_go_on = try == 0 && (cell->has_flow || vec3_equal(vec3_clamp(ahead, low, high), ahead));
    return may_go_on ? ahead : spot;
}

static void direct(plaza_client_far_crowd *crowd, figure *self, const plaza_park *park, int64_t now_us) {
    if (self->cell == NO_CELL) return;
    const plaza_crowd_cell *cell = &crowd->map->cells[self->cell];
    plaza_vec3 here = position_at(self, now_us), goal = here;
    bool has_goal = false;
    int tries = self->purpose == STAY ? 0 : self->purpose == APPEAR ? PLACE_TRIES : GOAL_TRIES;
    for (int try = 0; !has_goal && try < tries; try++) {
        goal = propose_goal(crowd, self, here, try);
        has_goal = settle(crowd->map, park, &goal, try + 1 == PLACE_TRIES) &&
                   (self->purpose == APPEAR || plaza_park_is_clear(park, here, goal));
    }
    self->former_yaw = yaw_at(self, now_us);
    if (self->purpose == APPEAR && has_goal) {
        here = goal;
        self->shown_us = now_us;
        self->yaw = plaza_random_range(&crowd->random, -PLAZA_PI, PLAZA_PI);
    }
    if (self->purpose == WALK_IN && !has_goal) self->hidden_us = now_us;
    self->from = here;
    self->to = has_goal ? goal : here;
    plaza_vec3 way = vec3_sub(self->to, here);
    /* A short way is walked slowly, so that it lasts until the next map. */
    float speed = plaza_clampf(vec3_length(way) / WALK_SECONDS, SLOWEST_SPEED,
                               self->purpose == WALK_IN ? park->info.max_speed : speed_in(cell));
    self->start_us = now_us;
    self->end_us = now_us + (int64_t)(vec3_length(way) / speed * 1e6F);
    if (self->end_us > now_us) {
        self->yaw = atan2f(way.x, way.z);
    } else if (cell->has_facing && fabsf(plaza_wrap_angle(self->yaw - angle_of(cell->facing))) > 0.7F) {
        self->yaw = plaza_wrap_angle(angle_of(cell->facing) + plaza_random_range(&crowd->random, -0.3F, 0.3F));
    }
    if (self->purpose == APPEAR) self->former_yaw = self->yaw;
}

void plaza_client_far_crowd_advance(plaza_client_far_crowd *crowd, const plaza_client_session *session) {
    int64_t share = crowd->count * PLAZA_MIN(session->elapsed_us, DIRECTING_US) / DIRECTING_US + 1;
    for (; share > 0 && crowd->next_to_direct < crowd->count; share--) {
        direct(crowd, &crowd->figures[crowd->next_to_direct++], session->park, session->now_us);
    }
}

static float faded(int64_t since_us, int64_t now_us) {
    return since_us == NEVER ? 0 : fminf((float)(now_us - since_us) / FADE_US, 1);
}

uint32_t plaza_client_far_crowd_draw(const plaza_client_far_crowd *crowd, int64_t now_us, plaza_figure *figures,
                                     uint32_t capacity, uint32_t size) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < crowd->count; i++) {
        const figure *self = &crowd->figures[i];
        plaza_figure drawn = {position_at(self, now_us), yaw_at(self, now_us),
                              .opacity = faded(self->shown_us, now_us) * (1 - faded(self->hidden_us, now_us)),
                              .number = self->number};
        if (drawn.opacity <= 0) continue;
        if (now_us < self->end_us) {
            drawn.velocity =
                vec3_scale(vec3_sub(self->to, self->from), 1 / plaza_seconds(self->end_us - self->start_us));
        }
        if (count < capacity) plaza_copy_struct((char *)figures + (size_t)count * size, size, &drawn, sizeof drawn);
        count++;
    }
    return count;
}
