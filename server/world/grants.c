#include "server/world/grants.h"

#include "server/world/level_sync.h"

static plaza_movement own_movement(const plaza_room_world *world, const plaza_grants *grants) {
    plaza_movement movement = plaza_patch_apply(&grants->patch, plaza_park_movement(world->park));
    movement.keys = grants->keys;
    return movement;
}

static plaza_limits newest_limits(const plaza_room_world *world, const plaza_grants *grants) {
    plaza_movement movement = own_movement(world, grants);
    plaza_limits limits = plaza_limits_of(world->park, &movement);
    if (grants->patch.given & PLAZA_PATCH_LAUNCH) plaza_limits_allow_launch(&limits, grants->patch.launch);
    return limits;
}

static void await_newest(const plaza_room_world *world, plaza_grants *grants) {
    grants->awaited = grants->sent;
    grants->newer = newest_limits(world, grants);
    grants->due_ms = grants->confirmed == grants->sent ? grants->confirmed_ms : INT64_MAX;
    grants->ignored_ms = 0;
    grants->heard_ms = plaza_world_now_ms(world);
}

void plaza_grants_give(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_patch *patch, uint32_t keys) {
    plaza_grants *grants = &avatar->grants;
    grants->patch = *patch;
    grants->keys = keys;
    grants->sent++;
    if (grants->awaited) {
        plaza_limits newest = newest_limits(world, grants);
        grants->newer = plaza_limits_loosest(&grants->newer, &newest);
    } else {
        grants->older = avatar->validator.limits;
        await_newest(world, grants);
    }
    avatar->validator.limits = plaza_limits_loosest(&grants->older, &grants->newer);

    plaza_wire_patch wire;
    Plaza__Grant grant = PLAZA__GRANT__INIT;
    grant.number = grants->sent;
    grant.patch = plaza_patch_to_wire(patch, &wire);
    grant.keys = keys;
    plaza_session_send(avatar->session, &PLAZA_TO_CLIENT(GRANT, grant, &grant));
}

plaza_status plaza_grants_confirm(const plaza_room_world *world, plaza_world_avatar *avatar,
                                  const Plaza__Granted *granted, plaza_error *error) {
    plaza_grants *grants = &avatar->grants;
    if (granted->number > grants->sent || granted->number <= grants->confirmed) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a Granted for grant %u, where it has been sent %u",
                          granted->number, grants->sent);
    }
    grants->confirmed = granted->number;
    grants->confirmed_ms =
        plaza_clamp(granted->time_ms, 0, plaza_world_now_ms(world) + PLAZA_MAX_LEAD_MS) + PLAZA_TAKING_EFFECT_MS;
    if (grants->confirmed >= grants->awaited) grants->due_ms = PLAZA_MIN(grants->due_ms, grants->confirmed_ms);
    return PLAZA_OK;
}

void plaza_grants_note_snapshot(const plaza_room_world *world, plaza_world_avatar *avatar, uint32_t snapshot) {
    plaza_grants *grants = &avatar->grants;
    if (snapshot <= grants->snapshot || plaza_world_is_backlogged(world)) return;
    int64_t now_ms = plaza_world_now_ms(world);
    grants->ignored_ms += PLAZA_MIN(now_ms - grants->heard_ms, PLAZA_LONGEST_WAIT_MS);
    grants->snapshot = snapshot;
    grants->heard_ms = now_ms;
    if (grants->ignored_ms >= PLAZA_GRACE_MS) grants->due_ms = PLAZA_MIN(grants->due_ms, now_ms);
}

/* Only the oldest grant that is awaited has a deadline, or a steady run of grants would postpone them all for ever. */
void plaza_grants_bind(const plaza_room_world *world, plaza_world_avatar *avatar, int64_t time_ms) {
    plaza_grants *grants = &avatar->grants;
    while (grants->awaited && time_ms > grants->due_ms) {
        if (grants->awaited == grants->sent) {
            grants->awaited = 0;
            grants->patch.given &= ~(uint32_t)PLAZA_PATCH_LAUNCH;
            avatar->validator.limits = newest_limits(world, grants);
            return;
        }
        grants->older = grants->newer;
        await_newest(world, grants);
        avatar->validator.limits = grants->older;
    }
}

plaza_movement plaza_grants_movement(const plaza_room_world *world, const plaza_world_avatar *avatar) {
    plaza_movement movement = own_movement(world, &avatar->grants);
    for (uint32_t from = 0;;) { /* In the order of their indices. */
        uint32_t next = UINT32_MAX;
        for (uint32_t i = 0; i < avatar->zones.count; i++) {
            uint32_t zone = (uint32_t)avatar->zones.list[i].user;
            if (zone >= from && zone < next) next = zone;
        }
        if (next == UINT32_MAX) return movement;
        movement = plaza_patch_apply(&world->park->fixtures[next].spec.patch, movement);
        from = next + 1;
    }
}
