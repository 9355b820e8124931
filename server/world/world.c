#include "server/world/world.h"

#include "server/world/bodies.h"
#include "server/world/body_tracks.h"
#include "server/world/grants.h"
#include "server/world/level_sync.h"
#include "server/world/movement.h"
#include "server/world/play_input.h"
#include "server/world/zones.h"

enum { PAUSE_US = 250000, BACKLOG_US = 2000000, EVENTS_PER_BATCH = 256, LOOK_AHEAD = 4 };

bool plaza_room_world_init(plaza_room_world *world, plaza_sessions *sessions, plaza_level *level) {
    const plaza_allocator *allocator = &sessions->allocator;
    const plaza_room_config *config = &sessions->config;
    *world = (plaza_room_world){sessions, &sessions->context->runtime->counters, level, .park = level->park,
                                .now_us = sessions->now_us};
    world->avatars = plaza_alloc(allocator, sessions->capacity, sizeof *world->avatars);
    world->settled = plaza_alloc(allocator, sessions->capacity, sizeof *world->settled);
    return world->avatars && world->settled &&
           plaza_event_list_init(&world->events, allocator, 3 * sessions->capacity, sizeof(plaza_world_event)) &&
           plaza_entities_init(&world->entities, allocator, world->park, config->max_clients,
                               plaza_interval_ms(config->rates.upload_hz)) &&
           plaza_global_state_init(&world->global_state, allocator, world->park->info.venue_count) &&
           plaza_frame_init(&world->frame, &world->entities, &world->global_state) &&
           (world->park->physics.body_count == 0 || plaza_bodies_open(world, NULL) == PLAZA_OK);
}

void plaza_room_world_release(plaza_room_world *world) {
    if (!world->sessions) return;
    const plaza_allocator *allocator = &world->sessions->allocator;
    plaza_bodies_close(world);
    plaza_frame_release(&world->frame);
    plaza_global_state_release(&world->global_state, allocator);
    plaza_entities_release(&world->entities);
    plaza_free(allocator, world->events.events);
    plaza_free(allocator, world->settled);
    plaza_free(allocator, world->avatars);
    plaza_level_release(&world->fork);
}

plaza_status plaza_room_world_fork(plaza_room_world *world, plaza_error *error) {
    if (world->level == &world->fork) return PLAZA_OK;
    plaza_status status = plaza_level_fork(&world->fork, world->level, error);
    if (status != PLAZA_OK) {
        plaza_level_release(&world->fork);
        return status;
    }
    FOR_EACH_SESSION(session, world->sessions) {
        plaza_overlaps *zones = &world->avatars[session->seat].zones;
        for (plaza_overlap *zone = zones->list; zone < zones->list + zones->count; zone++) {
            bool is_current = world->park->fixtures[zone->user].collider == zone->trigger;
            zone->trigger = is_current ? world->fork.park->fixtures[zone->user].collider : 0;
        }
    }
    world->level = &world->fork;
    world->park = world->entities.park = world->fork.park;
    return PLAZA_OK;
}

static void add_avatar(plaza_room_world *world, plaza_session *session, const Plaza__Hello *hello) {
    bool has_moved = session->arrival == PLAZA__WELCOME__ARRIVAL__MOVED &&
                     plaza_movement_has_room(world, session->former_pose.position);
    plaza_world_avatar *avatar = &world->avatars[session->seat];
    *avatar = (plaza_world_avatar){session, .chose_spawn = has_moved};
    avatar->sync.binding.solids = world->park->info.revision;
    avatar->slot = plaza_entities_add(&world->entities, PLAZA_ENTITY_AVATAR, session->identity.name, hello->outfit,
                                      hello->n_outfit);
    avatar->spawn = has_moved ? session->former_pose : plaza_movement_choose_spawn(world);
    avatar->validator = plaza_validator_make(world->park, avatar->spawn.position, plaza_world_now_ms(world));
    Plaza__Vec3 spawn = plaza_vec3_to_wire(avatar->spawn.position);
    Plaza__Welcome welcome = PLAZA__WELCOME__INIT;
    welcome.avatar_id = plaza_entities_id(&world->entities, avatar->slot);
    welcome.slot_bits = world->entities.codec.slot_bits;
    welcome.path_step_ms = (uint32_t)world->entities.codec.step_ms;
    welcome.park_hash = world->level->content->park_hash;
    welcome.park_size = world->level->content->park_size;
    welcome.content_size = world->level->content->size;
    welcome.chunk_size = plaza_chunk_size(avatar);
    welcome.park_revision = world->park->info.revision;
    welcome.spawn = &spawn;
    welcome.spawn_yaw = avatar->spawn.yaw;
    plaza_session_welcome(session, &welcome);
    plaza_world_add_event(world, (plaza_world_event){PLAZA_AVATAR_ADDED, .seat = session->seat});
}

static plaza_status apply(plaza_room_world *world, uint32_t seat, const Plaza__ClientMessage *message,
                          plaza_error *error) {
    plaza_world_avatar *avatar = &world->avatars[seat];
    if (!avatar->inside) plaza_movement_await_entry(world, avatar);
    switch (message->kind_case) {
    case PLAZA__CLIENT_MESSAGE__KIND_UPLOAD:
        if (!avatar->inside || plaza_movement_upload(world, avatar, message->upload)) return PLAZA_OK;
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "an Upload with a malformed path or tracked pose");
    case PLAZA__CLIENT_MESSAGE__KIND_ENTER:
        if (!plaza_movement_enter(world, avatar, message->enter->path)) {
            return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "an Enter with a malformed path");
        }
        plaza_world_add_event(world, (plaza_world_event){PLAZA_AVATAR_ENTERED_PARK, .seat = seat});
        return PLAZA_OK;
    case PLAZA__CLIENT_MESSAGE__KIND_FETCH: return plaza_level_download(world, avatar, message->fetch, error);
    case PLAZA__CLIENT_MESSAGE__KIND_PARK_KNOWN:
        return plaza_level_sync_confirm(world, avatar, message->park_known, error);
    case PLAZA__CLIENT_MESSAGE__KIND_GRANTED: return plaza_grants_confirm(world, avatar, message->granted, error);
    case PLAZA__CLIENT_MESSAGE__KIND_PLAY:
        return avatar->inside && world->bodies ? plaza_input_take(world->bodies, seat, message->play, error) : PLAZA_OK;
    case PLAZA__CLIENT_MESSAGE__KIND_ASK:
        plaza_world_add_event(world, (plaza_world_event){PLAZA_AVATAR_REQUESTED, seat, .message = message});
        return PLAZA_OK;
    default: return PLAZA_OK;
    }
}

/* Each event's state is fetched in three steps while the events before it are handled, one pointer at a time. */
static void prefetch(const plaza_room_world *world, const plaza_session_event *event, const plaza_session_event *end) {
    const plaza_entity *entities = world->entities.list;
    if (end - event > 3 * LOOK_AHEAD) {
        plaza_prefetch(&world->avatars[event[3 * LOOK_AHEAD].seat], offsetof(plaza_world_avatar, zones.list));
    }
    if (end - event > 2 * LOOK_AHEAD) {
        plaza_prefetch(event[2 * LOOK_AHEAD].message,
                       sizeof *event->message + sizeof(Plaza__Upload) + PLAZA_CACHE_LINE);
        plaza_prefetch_line(&entities[world->avatars[event[2 * LOOK_AHEAD].seat].slot]);
    }
    /* Only the worker that has a seat's first event may read that entity. */
    if (end - event > LOOK_AHEAD && event[LOOK_AHEAD].is_first && event[LOOK_AHEAD].kind == PLAZA_SESSION_MESSAGE) {
        plaza_entity_prefetch_history(&entities[world->avatars[event[LOOK_AHEAD].seat].slot]);
    }
}

/* Nearly every event is an upload that concerns nobody but its avatar. Workers apply each seat's events up to the first
 * that is not. */
static void settle_uploads(void *context, plaza_batch batch) {
    plaza_room_world *world = context;
    const plaza_session_event *events = plaza_session_events(world->sessions);
    for (uint32_t i = batch.first; i < batch.end; i++) {
        prefetch(world, &events[i], &events[batch.end]);
        if (!events[i].is_first) continue;
        plaza_world_avatar *avatar = &world->avatars[events[i].seat];
        const plaza_session_event *event = &events[i];
        while (event && avatar->inside && plaza_session_event_upload(event) &&
               plaza_movement_try_upload(world, avatar, event->message->upload)) {
            event = plaza_session_next_event(world->sessions, event);
        }
        world->settled[events[i].seat] = event ? (uint32_t)(event - events) : world->sessions->events.count;
    }
}

static void read_events(plaza_room_world *world) {
    uint32_t count = world->sessions->events.count;
    plaza_pool_run(plaza_world_pool(world), count, EVENTS_PER_BATCH, settle_uploads, world);
    for (uint32_t i = 0; i < count; i++) {
        const plaza_session_event *event = &plaza_session_events(world->sessions)[i];
        if (i < world->settled[event->seat]) continue;
        plaza_session *session = &world->sessions->list[event->seat];
        plaza_error error;
        if (event->kind == PLAZA_SESSION_BEGAN) {
            add_avatar(world, session, event->message->hello);
        } else if (event->kind == PLAZA_SESSION_ENDED) {
            if (world->bodies) plaza_input_forget(world->bodies, event->seat);
            plaza_zones_leave(world, &world->avatars[event->seat]);
            plaza_world_add_event(world, (plaza_world_event){PLAZA_AVATAR_LEAVING, .seat = event->seat});
        } else if (event->kind == PLAZA_SESSION_MESSAGE &&
                   apply(world, event->seat, event->message, &error) != PLAZA_OK) {
            plaza_session_reject(session, error.message);
        }
    }
}

void plaza_room_world_step(plaza_room_world *world) {
    const plaza_sessions *sessions = world->sessions;
    if (sessions->tick > 1 && sessions->now_us - world->now_us > PAUSE_US) {
        world->backlog_until_us = sessions->now_us + BACKLOG_US;
    }
    world->now_us = sessions->now_us;
    world->chunks_in_tick = 0;
    read_events(world);
    plaza_level_sync_announce(world);
    if (world->bodies) plaza_bodies_advance(world->bodies);
    for (uint32_t left = plaza_sweep_share(sessions); left > 0; left--) {
        world->swept = (world->swept + 1) % sessions->used;
        plaza_world_avatar *avatar = &world->avatars[world->swept];
        if (!sessions->account_hashes[world->swept]) continue;
        if (plaza_level_sync_is_overdue(world, avatar)) {
            plaza_session_time_out(avatar->session);
        } else if (avatar->inside) {
            plaza_movement_check_idle(world, avatar);
        }
    }
}

bool plaza_room_world_poll(plaza_room_world *world, plaza_world_event *event) {
    if (world->events_polled == world->events.count) {
        world->events_polled = world->events.count = 0;
        return false;
    }
    *event = ((const plaza_world_event *)world->events.events)[world->events_polled++];
    return true;
}

void plaza_room_world_publish(plaza_room_world *world) {
    const plaza_session_event *events = plaza_session_events(world->sessions);
    for (uint32_t i = 0; i < world->sessions->events.count; i++) {
        if (events[i].kind != PLAZA_SESSION_ENDED) continue;
        plaza_entities_remove(&world->entities, world->avatars[events[i].seat].slot, plaza_world_now_ms(world));
    }
    if (world->bodies) plaza_tracks_publish(world->bodies);
    plaza_frame_publish(&world->frame, &world->entities, world->sessions->config.rates, plaza_world_pool(world),
                        plaza_world_now_ms(world));
}

plaza_pose plaza_room_world_pose(const plaza_room_world *world, const plaza_session *session) {
    const plaza_world_avatar *avatar = &world->avatars[session->seat];
    if (!avatar->inside) return avatar->spawn;
    plaza_pose last = plaza_codec_pose(&world->entities.codec, plaza_entities_latest(&world->entities, avatar->slot));
    return plaza_park_pose_in_motion(world->park, last, world->now_us);
}

plaza_status plaza_room_world_teleport(plaza_room_world *world, const plaza_session *session, plaza_vec3 position,
                                       float yaw, plaza_error *error) {
    plaza_world_avatar *avatar = &world->avatars[session->seat];
    if (!avatar->inside) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the account \"%s\" has yet to enter", session->identity.account);
    }
    if (!isfinite(yaw) || !plaza_movement_has_room(world, position)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "[%g, %g, %g] is outside the park or inside a solid", position.x,
                          position.y, position.z);
    }
    plaza_movement_teleport(world, avatar, position, yaw, PLAZA__PLACEMENT__REASON__TELEPORT);
    return PLAZA_OK;
}
