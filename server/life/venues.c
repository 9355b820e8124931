#include "server/life/venues.h"

#include <stdlib.h>

#include "server/core/control.h"
#include "server/core/movement.h"
#include "server/life/actions.h"
#include "server/life/attributes.h"
#include "server/life/causes.h"
#include "server/life/events.h"
#include "server/life/matters.h"
#include "server/life/publishing.h"
#include "server/life/residents.h"
#include "server/life/rules.h"

enum { OCCUPANCY_INTERVAL_MS = 2000, DEPARTURE_MS = 600, DEPARTURE_PRIORITY = 200, ARRIVAL_TRIES = 200 };
#define ARRIVAL_RADIUS 1.0F
#define GOLDEN_ANGLE 2.39996323F

uint32_t plaza_read_venue(const plaza_life *life, const plaza_json *node) {
    if (!node->value) return 0;
    const char *name = plaza_json_string(node, "");
    uint32_t index = plaza_park_find_venue(life->room->park, name);
    if (index != PLAZA_NO_VENUE) return index;
    plaza_json_fail(node, "the park has no venue \"%s\"", name);
    return 0;
}

/* The free place that is nearest to the middle of the venue's first zone, facing the venue. */
static plaza_spawn find_arrival(const plaza_room *room, uint32_t index) {
    const plaza_venue *venue = &room->park->venues[index];
    const plaza_park_fixture *zone = plaza_park_first_zone(room->park, index);
    plaza_vec3 middle = venue->position, place;
    if (zone) middle = vec3(aabb_center(zone->reach).x, middle.y, aabb_center(zone->reach).z);
    for (int try = 0; try < ARRIVAL_TRIES; try++) {
        float angle = venue->yaw + GOLDEN_ANGLE * (float)try;
        place = vec3_add_scaled(middle, vec3(sinf(angle), 0, cosf(angle)), sqrtf((float)try));
        if (plaza_movement_has_room(room, place)) break;
    }
    return (plaza_spawn){place, plaza_wrap_angle(venue->yaw + PLAZA_PI), .radius = ARRIVAL_RADIUS};
}

plaza_place *plaza_venue_set_up(plaza_life *life, uint32_t index) {
    if (life->venues[index].place) return life->venues[index].place;
    plaza_place *place = life->venues[index].place = calloc(1, sizeof *place);
    if (!place) return NULL;
    place->holder.id = PLAZA_VENUE_ID(index);
    place->arrival = find_arrival(life->room, index);
    plaza_publish(life, &place->holder);
    return place;
}

void plaza_venues_release(plaza_life *life) {
    for (uint32_t i = 0; life->venues && i < life->room->park->info.venue_count; i++) {
        if (life->venues[i].place) plaza_holder_release(&life->venues[i].place->holder);
        free(life->venues[i].place);
    }
    plaza_free(NULL, life->venues);
}

void plaza_venues_advance(plaza_life *life) {
    if (plaza_life_now_ms(life) < life->occupancy_ms) return;
    life->occupancy_ms = plaza_life_now_ms(life) + OCCUPANCY_INTERVAL_MS;
    for (uint32_t i = 0; i < life->room->park->info.venue_count; i++) {
        plaza_place *place = life->venues[i].place;
        if (!place || place->posted_occupancy == life->venues[i].occupancy) continue;
        Plaza__Post post = PLAZA__POST__INIT;
        post.kind = PLAZA__POST__KIND__OCCUPANCY;
        post.index = i;
        post.count = place->posted_occupancy = life->venues[i].occupancy;
        plaza_board_post(&life->room->board, &place->occupancy_post, &post, &life->room->park->venues[i].position);
    }
}

/* ---- Coming and going */

/* Whether any of its first so many zones belongs to the venue. */
static bool is_within(const plaza_resident *resident, uint32_t count, uint32_t venue) {
    for (uint32_t i = 0; i < count; i++) {
        if (resident->stays[i].venue == venue) return true;
    }
    return false;
}

static bool is_full_for(const plaza_life *life, const plaza_resident *resident, uint32_t index) {
    const plaza_life_venue *venue = &life->venues[index];
    return venue->place && venue->place->capacity && venue->occupancy >= venue->place->capacity &&
           !is_within(resident, resident->stay_count, index);
}

/* `others` counts its first zones, which do not include this one. Returns whether it crosses the edge of a venue. */
static bool report(plaza_life *life, const plaza_resident *resident, plaza_event_kind kind, struct plaza_stay stay,
                   uint32_t others) {
    const plaza_park *park = life->room->park;
    bool of_venue = stay.venue != PLAZA_NO_VENUE && !is_within(resident, others, stay.venue);
    life->changed |= plaza_rules_handle(life, PLAZA_ON_EXIT); /* A checkpoint has everyone's exits. */
    if (resident->joined && plaza_events_wanted(life, kind)) {
        plaza_events_add_caused(life, kind, kind == PLAZA_ON_EXIT ? stay.exit : 0,
                                json_pack("{ss ss ss*}", "account", plaza_resident_account(resident), "zone",
                                          park->fixtures[stay.zone].spec.name, "venue",
                                          of_venue ? park->venues[stay.venue].name : NULL));
    }
    return of_venue;
}

static void enter_zone(plaza_life *life, plaza_resident *resident, uint32_t zone, const plaza_vec3 *from) {
    struct plaza_stay stay = {zone, life->room->park->fixtures[zone].spec.venue, plaza_cause_create(life)};
    if (from && stay.venue != PLAZA_NO_VENUE && is_full_for(life, resident, stay.venue)) {
        if (!resident->turned_away) resident->doorstep = *from;
        resident->turned_away = true;
        plaza_resident_wake(life, resident, plaza_life_now_ms(life));
        return;
    }
    if (report(life, resident, PLAZA_ON_ENTER, stay, resident->stay_count)) life->venues[stay.venue].occupancy++;
    resident->stays[resident->stay_count++] = stay;
}

static void exit_zone(plaza_life *life, plaza_resident *resident, uint32_t zone) {
    uint32_t at = 0;
    while (at < resident->stay_count && resident->stays[at].zone != zone) at++;
    if (at == resident->stay_count) return;
    struct plaza_stay stay = resident->stays[at];
    memmove(&resident->stays[at], &resident->stays[at + 1], (--resident->stay_count - at) * sizeof stay);
    if (report(life, resident, PLAZA_ON_EXIT, stay, resident->stay_count)) life->venues[stay.venue].occupancy--;
}

void plaza_venues_cross(plaza_life *life, plaza_resident *resident, uint32_t zone, bool entered,
                        const plaza_vec3 *from) {
    if (entered) {
        enter_zone(life, resident, zone, from);
    } else {
        exit_zone(life, resident, zone);
    }
    uint32_t *venue = &life->venue_of[resident - life->residents];
    *venue = PLAZA_NO_VENUE;
    for (uint32_t i = resident->stay_count; i > 0 && *venue == PLAZA_NO_VENUE; i--) {
        *venue = resident->stays[i - 1].venue;
    }
}

void plaza_venues_catch_up(plaza_life *life, const plaza_resident *resident) {
    for (uint32_t i = 0; i < resident->stay_count; i++) report(life, resident, PLAZA_ON_ENTER, resident->stays[i], i);
}

void plaza_venues_wind_up(plaza_life *life, const plaza_resident *resident) {
    for (uint32_t i = resident->stay_count; i > 0; i--) {
        report(life, resident, PLAZA_ON_EXIT, resident->stays[i - 1], i - 1);
    }
}

/* ---- Travel */

static plaza_status check_destination(const plaza_life *life, const plaza_resident *resident, uint32_t index,
                                      plaza_error *error) {
    const plaza_park *park = life->room->park;
    if (index >= park->info.venue_count) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the park has no venue %u", index);
    }
    const char *name = park->venues[index].name;
    if (!life->venues[index].place || !life->venues[index].place->teleport) {
        return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "there is no travel to \"%s\"", name);
    }
    return is_full_for(life, resident, index) ? PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "\"%s\" is full", name) : PLAZA_OK;
}

plaza_status plaza_ask_travel(plaza_asking *asking, uint32_t index) {
    plaza_life *life = asking->life;
    plaza_resident *resident = asking->resident;
    if (resident->travel) return PLAZA_FAIL(asking->error, PLAZA_ERR_STATE, "the avatar is about to travel already");
    /* The action has no target, which would tell onlookers where to follow. */
    const plaza_action departure = {"teleport", 0, DEPARTURE_MS, DEPARTURE_PRIORITY, 0, 0, 0};
    plaza_status status = check_destination(life, resident, index, asking->error);
    if (status == PLAZA_OK) status = plaza_asking_take_show(asking);
    if (status == PLAZA_OK) {
        status = plaza_persona_act(life, &resident->persona, &departure, plaza_life_now_ms(life), asking->error);
    }
    if (status != PLAZA_OK) return status;
    plaza_matter *matter = plaza_matter_open(asking, PLAZA_USUAL_ASK_MS, NULL, 0);
    if (!matter) return asking->error->status;
    const plaza_timeline *timeline = resident->persona.timeline;
    matter->target = PLAZA_VENUE_ID(index);
    resident->travel = matter->id;
    resident->departure_ms = PLAZA_MIN(timeline->list[timeline->count - 1].end_ms, matter->deadline_ms);
    return PLAZA_OK;
}

static void arrive(plaza_life *life, plaza_resident *resident, plaza_matter *matter) {
    uint32_t index = (uint32_t)matter->target;
    plaza_error error;
    plaza_status status = check_destination(life, resident, index, &error);
    if (status == PLAZA_OK) {
        plaza_pose pose = plaza_movement_scatter(life->room, &life->venues[index].place->arrival);
        status = plaza_room_teleport(life->room, plaza_resident_account(resident), pose.position, pose.yaw, &error);
    }
    if (status == PLAZA_OK) {
        plaza_matter_succeed(life, matter, NULL);
    } else {
        plaza_matter_fail(life, matter, status, error.message);
    }
}

int64_t plaza_venues_attend(plaza_life *life, plaza_resident *resident) {
    if (resident->turned_away) {
        const plaza_crowd *crowd = &life->room->crowd;
        float yaw = plaza_codec_pose(&crowd->codec, plaza_crowd_latest(crowd, resident->persona.slot)).yaw;
        resident->turned_away = false;
        plaza_movement_teleport(life->room, resident->session, resident->doorstep, yaw,
                                PLAZA__PLACEMENT__REASON__VENUE_FULL);
    }
    if (!resident->travel) return INT64_MAX;
    if (plaza_life_now_ms(life) < resident->departure_ms) return resident->departure_ms;
    plaza_matter *matter = plaza_matter_find(life, resident->travel);
    resident->travel = 0;
    if (matter) arrive(life, resident, matter);
    return INT64_MAX;
}

/* ---- Commands */

plaza_status plaza_command_venue(plaza_call *call) {
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "name", "capacity", "teleport", "arrival", "attributes", "unset");
    plaza_json name = plaza_json_required(body, "name"), capacity = plaza_json_optional(body, "capacity");
    plaza_json teleport = plaza_json_optional(body, "teleport"), arrival = plaza_json_optional(body, "arrival");
    uint32_t index = plaza_read_venue(call->life, &name), most = plaza_json_count(&capacity, 0, UINT32_MAX, 0);
    bool open = plaza_json_bool(&teleport, false);
    plaza_vec3 position = plaza_json_vec3(&arrival, -PLAZA_PARK_REACH, PLAZA_PARK_REACH, vec3(0, 0, 0));
    if (arrival.value && !plaza_movement_has_room(call->life->room, position)) {
        plaza_json_fail(&arrival, "is outside the park or inside a solid");
    }
    plaza_fields changes;
    plaza_read_attributes(call->life, body, &changes);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);

    plaza_place *place = plaza_venue_set_up(call->life, index);
    plaza_status status = place ? plaza_attributes_set(call->life, &place->holder, &changes, call->error)
                                : PLAZA_OUT_OF_MEMORY(call->error);
    if (status != PLAZA_OK) return status;
    if (capacity.value) place->capacity = most;
    if (teleport.value) place->teleport = open;
    if (arrival.value) place->arrival.position = position;
    plaza_publish(call->life, &place->holder);
    call->result = json_pack("{so}", "arrival", plaza_vec3_to_json(place->arrival.position));
    return PLAZA_OK;
}

plaza_status plaza_command_teleport(plaza_call *call) {
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "account", "position", "venue", "yaw");
    const char *account = plaza_read_required_text(body, "account", PLAZA_MAX_ACCOUNT);
    plaza_json position = plaza_json_optional(body, "position"), venue = plaza_json_optional(body, "venue");
    plaza_json yaw = plaza_json_optional(body, "yaw");
    if (!position.value == !venue.value) plaza_json_fail(body, "needs either \"position\" or \"venue\"");
    plaza_spawn to = {.position = plaza_json_vec3(&position, -1e6, 1e6, vec3(0, 0, 0))};
    uint32_t index = plaza_read_venue(call->life, &venue);
    if (venue.value && plaza_call_status(call) == PLAZA_OK) {
        const plaza_place *place = call->life->venues[index].place;
        to = place ? place->arrival : find_arrival(call->life->room, index);
    }
    to.yaw = (float)plaza_json_number(&yaw, -7, 7, to.yaw);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    return plaza_room_teleport(call->life->room, account, to.position, to.yaw, call->error);
}
