/* The functions of <plaza/client.h> that move the client's own avatar, and that show the others. */
#include "client-sdk/core/drive.h"
#include "client-sdk/core/state.h"
#include "sim/base/alloc.h"

plaza_status plaza_client_check_pose(const plaza_client *client, const plaza_pose *pose, plaza_error *error) {
    plaza_vec3 at = pose->position;
    if (!vec3_is_finite(at) || !isfinite(pose->yaw)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the pose is not finite");
    }
    if (pose->state > PLAZA_STATE_MAX) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the pose's state is %u, above %d", pose->state, PLAZA_STATE_MAX);
    }
    if (pose->platform > client->loader.park->info.platform_count) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the park has no platform %u", pose->platform);
    }
    if (plaza_park_contains(client->loader.park, at)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "[%g, %g, %g] is outside the park", at.x, at.y, at.z);
}

/* ---- The client's own avatar */

static plaza_status expect_inside(const plaza_client *client, plaza_error *error) {
    if (client->session.state == PLAZA_CLIENT_INSIDE ||
        (client->session.state == PLAZA_CLIENT_READY && client->entering)) {
        return PLAZA_OK;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar is not in the park; see plaza_client_enter");
}

plaza_status plaza_client_set_input(plaza_client *client, const plaza_input *input, uint32_t size, plaza_error *error) {
    plaza_input whole;
    plaza_copy_struct(&whole, sizeof whole, input, size);
    if (!isfinite(vec3_length(whole.velocity)) || !isfinite(whole.yaw)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the input is not finite");
    }
    plaza_status status = expect_inside(client, error);
    if (status == PLAZA_OK) plaza_local_avatar_set_input(&client->local, &whole);
    return status;
}

plaza_status plaza_client_set_pose(plaza_client *client, const plaza_pose *pose, plaza_error *error) {
    plaza_status status = expect_inside(client, error);
    if (status == PLAZA_OK) status = plaza_client_check_pose(client, pose, error);
    if (status == PLAZA_OK) plaza_local_avatar_set_pose(&client->local, pose);
    return status;
}

void plaza_client_get_pose(const plaza_client *client, plaza_pose *pose) {
    *pose = client->local.pose;
    if (client->action_player.turn > 0) pose->yaw = client->drawn_yaw;
}

void plaza_client_get_movement(const plaza_client *client, plaza_movement *movement, uint32_t size) {
    plaza_movement whole = client->local.movement;
    if (whole.scale == 0 && client->session.park) whole = plaza_client_session_movement(&client->session);
    plaza_copy_struct(movement, size, &whole, sizeof whole);
}

void plaza_client_get_launch(const plaza_client *client, plaza_vec3 *velocity) {
    *velocity = client->local.launch;
}

static bool is_finite_part(const plaza_tracked_part *part) {
    plaza_quat q = part->rotation;
    return vec3_is_finite(part->position) && vec3_is_finite(vec3(q.x, q.y, q.z)) && isfinite(q.w);
}

plaza_status plaza_client_set_tracking(plaza_client *client, const plaza_tracking *tracking, uint32_t size,
                                       plaza_error *error) {
    plaza_tracking whole = {0};
    if (tracking) plaza_copy_struct(&whole, sizeof whole, tracking, size);
    if (whole.parts & ~(uint32_t)PLAZA_ALL_TRACKED) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "0x%x holds a part that is unknown", whole.parts);
    }
    uint32_t finite = (is_finite_part(&whole.head) ? PLAZA_TRACKED_HEAD : 0U) |
                      (is_finite_part(&whole.left_hand) ? PLAZA_TRACKED_LEFT_HAND : 0U) |
                      (is_finite_part(&whole.right_hand) ? PLAZA_TRACKED_RIGHT_HAND : 0U) | PLAZA_TRACKED_FACE;
    for (size_t i = 0; i < PLAZA_EXPRESSION_WEIGHTS; i++) {
        if (!isfinite(whole.expression[i])) finite &= ~(uint32_t)PLAZA_TRACKED_FACE;
    }
    if (whole.parts & ~finite) {
        static const char *const names[] = {"head", "left hand", "right hand", "expression"};
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the tracked %s is not finite",
                          names[plaza_lowest_bit(whole.parts & ~finite)]);
    }
    client->tracking = whole;
    return PLAZA_OK;
}

/* ---- Other avatars */

uint32_t plaza_client_get_avatars(const plaza_client *client, plaza_avatar *avatars, uint32_t capacity, uint32_t size) {
    uint32_t count = 0;
    for (uint32_t place = 0; place < client->remotes.count; place++) {
        const plaza_remote_avatar *remote = client->remotes.list[place];
        if (!remote->playback.shown) continue;
        if (count < capacity) {
            plaza_copy_struct((char *)avatars + (size_t)count * size, size, &remote->avatar, sizeof remote->avatar);
        }
        count++;
    }
    return count;
}

int32_t plaza_client_get_avatar(const plaza_client *client, plaza_avatar_id id, plaza_avatar *avatar, uint32_t size) {
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    if (remote) plaza_copy_struct(avatar, size, &remote->avatar, sizeof remote->avatar);
    return remote != NULL;
}

int32_t plaza_client_get_tracking(const plaza_client *client, plaza_avatar_id id, plaza_tracking *tracking,
                                  uint32_t size) {
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    plaza_tracking whole;
    if (!remote || !plaza_tracked_curve_at(&remote->tracked, remote->playback.shown_us,
                                           client->loader.park->info.avatar_height, &whole)) {
        return 0;
    }
    plaza_copy_struct(tracking, size, &whole, sizeof whole);
    return 1;
}

static const plaza_profile *profile_of(const plaza_client *client, plaza_avatar_id id) {
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    if (remote) return remote->profile_reported ? &remote->appearance.profile : NULL;
    return id == client->avatar && client->session.state >= PLAZA_CLIENT_READY ? &client->requests.profile : NULL;
}

const char *plaza_client_avatar_name(const plaza_client *client, plaza_avatar_id id) {
    const plaza_profile *profile = profile_of(client, id);
    return profile ? profile->name : NULL;
}

const char *plaza_client_avatar_outfit(const plaza_client *client, plaza_avatar_id id, uint32_t slot) {
    const plaza_profile *profile = profile_of(client, id);
    return profile && slot < PLAZA_OUTFIT_SLOTS ? profile->outfit[slot] : NULL;
}

plaza_status plaza_client_set_playback(plaza_client *client, plaza_avatar_id id, uint32_t playback,
                                       plaza_error *error) {
    if (playback > PLAZA_PLAYBACK_LIVE) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "%u is no playback mode", playback);
    }
    if (id == 0) {
        client->config.playback = playback;
        return PLAZA_OK;
    }
    plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    if (!remote) return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "avatar %llu is not in view", (unsigned long long)id);
    remote->has_own_mode = true;
    remote->mode = playback;
    return PLAZA_OK;
}

plaza_status plaza_client_set_far_crowd(plaza_client *client, uint32_t capacity, plaza_error *error) {
    if (capacity > PLAZA_FIGURES_MAX) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "a far crowd may have %d figures, not %u", PLAZA_FIGURES_MAX,
                          capacity);
    }
    return plaza_client_far_crowd_resize(&client->far_crowd, capacity) ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

uint32_t plaza_client_get_figures(const plaza_client *client, plaza_figure *figures, uint32_t capacity, uint32_t size) {
    return plaza_client_far_crowd_draw(&client->far_crowd, client->session.now_us, figures, capacity, size);
}

plaza_status plaza_client_drive(const plaza_client *client, plaza_secondary *secondary, plaza_rig *rig, uint32_t flags,
                                plaza_error *error) {
    if (flags & ~(uint32_t)PLAZA_DRIVE_FEEL_PLATFORMS) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "0x%x holds a flag that is unknown", flags);
    }
    plaza_avatar own = {.id = client->session.params.avatar, .flags = client->placed ? PLAZA_AVATAR_JUMPED : 0};
    plaza_client_get_pose(client, &own.pose);
    const plaza_driver driver = {secondary, rig, flags, &client->session, &client->remotes, &own};
    return plaza_drive_characters(&driver, error);
}
