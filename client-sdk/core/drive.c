#include "client-sdk/core/drive.h"

#include "sim/secondary/secondary.h"

static bool locate_platform(const plaza_client_session *session, uint32_t number, plaza_bone_pose *pose) {
    plaza_platform platform;
    plaza_transform place;
    if (!plaza_park_get_platform(session->park, number, &platform, sizeof platform) ||
        !plaza_world_locate(plaza_park_world(session->park), platform.group, plaza_client_session_server_us(session),
                            &place)) {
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
    /* So that X alone is mirrored. */
    if (place.scale < 0) place.rotation = quat_mul(place.rotation, (plaza_quat){1, 0, 0, 0});
    bool rides = !(driver->flags & PLAZA_DRIVE_FEEL_PLATFORMS) &&
                 locate_platform(driver->session, avatar->pose.platform, &platform);
    plaza_status status = plaza_secondary_place(secondary, avatar->id, &place, rides ? &platform : NULL, error);
    if (rides) state->riding = avatar->pose.platform;
    if (avatar->flags & PLAZA_AVATAR_JUMPED) state->flags |= PLAZA_CHARACTER_TELEPORTED;
    return status;
}

plaza_status plaza_drive_characters(const plaza_driver *driver, plaza_error *error) {
    const plaza_client_session *session = driver->session;
    bool inside = session->state >= PLAZA_CLIENT_INSIDE && session->park;
    for (uint32_t i = driver->secondary->count; i--;) {
        plaza_character_id id = driver->secondary->by_id[i]->id;
        bool present = inside && (id == driver->own->id || plaza_remote_avatars_find(driver->remotes, id));
        if (id < PLAZA_CHARACTER_LOCAL && !present) plaza_secondary_remove(driver->secondary, id);
    }
    if (!inside) return PLAZA_OK;
    plaza_secondary_set_world(driver->secondary, plaza_park_world(session->park),
                              plaza_client_session_server_us(session), session->park->info.min.y);
    plaza_status status = drive_avatar(driver, driver->own, error);
    for (uint32_t i = 0; i < driver->remotes->count; i++) {
        const plaza_remote_avatar *remote = driver->remotes->list[i];
        plaza_status next = remote->playback.shown ? drive_avatar(driver, &remote->avatar, error) : PLAZA_OK;
        if (next != PLAZA_OK) status = next;
    }
    return status;
}
