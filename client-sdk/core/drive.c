#include "client-sdk/core/drive.h"

#include "sim/secondary/secondary.h"

static bool locate_platform(const plaza_visit *visit, uint32_t number, plaza_bone_pose *pose) {
    plaza_platform platform;
    plaza_transform place;
    if (!plaza_park_get_platform(visit->park, number, &platform, sizeof platform) ||
        !plaza_world_locate(plaza_park_world(visit->park), platform.group, plaza_visit_server_us(visit), &place)) {
        return false;
    }
    *pose = (plaza_bone_pose){place.position, quat_from_axes(place.x, place.y, place.z), 1};
    return true;
}

static plaza_status drive_avatar(const plaza_driver *driver, const plaza_avatar *avatar, plaza_error *error) {
    plaza_secondary *secondary = driver->secondary;
    if (driver->rig && !plaza_secondary_find(secondary, avatar->id)) {
        plaza_status status = plaza_secondary_dress(secondary, avatar->id, driver->rig, error);
        if (status != PLAZA_OK) return status;
    }
    plaza_character *character = plaza_secondary_find(secondary, avatar->id);
    if (!character) return PLAZA_OK;
    character_state *state = character->state;
    plaza_bone_pose place = {avatar->pose.position, quat_about(vec3(0, 1, 0), avatar->pose.yaw), state->place.scale},
                    platform;
    if (place.scale < 0) place.rotation = quat_mul(place.rotation, (plaza_quat){1, 0, 0, 0}); /* It mirrors X alone. */
    bool rides = !(driver->flags & PLAZA_DRIVE_FEEL_PLATFORMS) &&
                 locate_platform(driver->visit, avatar->pose.platform, &platform);
    plaza_status status = plaza_secondary_place(secondary, avatar->id, &place, rides ? &platform : NULL, error);
    if (rides) state->riding = avatar->pose.platform;
    if (avatar->flags & PLAZA_AVATAR_JUMPED) state->flags |= PLAZA_CHARACTER_TELEPORTED;
    return status;
}

plaza_status plaza_drive(const plaza_driver *driver, plaza_error *error) {
    const plaza_visit *visit = driver->visit;
    bool inside = visit->state >= PLAZA_CLIENT_INSIDE && visit->park;
    for (uint32_t i = driver->secondary->count; i--;) {
        plaza_character_id id = driver->secondary->by_id[i]->id;
        bool present = inside && (id == driver->own->id || plaza_roster_find(driver->roster, id));
        if (id < PLAZA_CHARACTER_LOCAL && !present) plaza_secondary_remove(driver->secondary, id);
    }
    if (!inside) return PLAZA_OK;
    plaza_secondary_set_world(driver->secondary, plaza_park_world(visit->park), plaza_visit_server_us(visit),
                              visit->park->info.min.y);
    plaza_status status = drive_avatar(driver, driver->own, error);
    for (uint32_t i = 0; i < driver->roster->count; i++) {
        const plaza_member *member = driver->roster->members[i];
        plaza_status next = member->playback.shown ? drive_avatar(driver, &member->avatar, error) : PLAZA_OK;
        if (next != PLAZA_OK) status = next;
    }
    return status;
}
