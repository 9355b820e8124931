/* Fails every allocation in turn, whether Plaza or ENet makes it. The linker sends malloc and its kin here. */
#include <jansson.h>
#include <plaza/controller.h>
#include <plaza/enet.h>
#include <plaza/rig_file.h>
#include <plaza/triggers.h>

#include "server/base/file.h"

#include "server/world/park_file.h"
#include "tests/support/stage.h"

static int64_t calls, fail_at, live;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chooses these names. */
void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size), *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t count, size_t size), *__wrap_realloc(void *block, size_t size);
void __real_free(void *block), __wrap_free(void *block);

static bool grants(bool is_new) {
    bool granted = ++calls != fail_at;
    live += granted && is_new;
    return granted;
}

void *__wrap_malloc(size_t size) {
    return grants(true) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return grants(true) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *block, size_t size) {
    return grants(!block) ? __real_realloc(block, size) : NULL;
}

void __wrap_free(void *block) {
    live -= block != NULL;
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static void carry_on(void) {
}

/* jansson 2.14 ignores a failure while it scans a string, and then aborts. So its blocks are counted, but never
 * refused. */
static void *never_refuse(size_t size) {
    live++;
    return __real_malloc(size);
}

static void fail_each(plaza_status (*work)(plaza_error *error), int64_t least) {
    json_set_alloc_funcs(never_refuse, free);
    enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){malloc, free, carry_on});
    for (int64_t failing = 1;; failing++) {
        plaza_error error = {0};
        calls = live = 0;
        fail_at = failing;
        plaza_status status = work(&error);
        fail_at = 0;
        assert_int_equal(live, 0);
        if (status != PLAZA_OK) assert_status(status, PLAZA_ERR_MEMORY);
        if (calls >= failing) continue;
        assert_ok(status);
        assert_between(calls, least, 20000);
        return;
    }
}

static plaza_status make_shapes(plaza_shape *shapes[7], plaza_error *error) {
    const plaza_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
    const plaza_transform places[] = {transform_identity(), transform_identity()};
    plaza_status status = plaza_shape_sphere(1, NULL, &shapes[0], error);
    if (!status) status = plaza_shape_capsule(0.5F, 2, NULL, &shapes[1], error);
    if (!status) status = plaza_shape_box(vec3(1, 1, 1), NULL, &shapes[2], error);
    if (!status) status = plaza_shape_cylinder(1, 1, 1, NULL, &shapes[3], error);
    if (!status) status = plaza_shape_hull(corners, 4, NULL, &shapes[4], error);
    if (!status) status = plaza_shape_mesh(corners, 4, (const uint32_t[]){0, 1, 2}, 1, NULL, &shapes[5], error);
    return status ? status : plaza_shape_compound(shapes + 4, places, 2, NULL, &shapes[6], error);
}

static plaza_status use_collision(plaza_error *error) {
    plaza_shape *shapes[7] = {0};
    plaza_world *world = NULL;
    plaza_triggers *triggers = NULL;
    plaza_controller *controller = NULL;
    plaza_collider member = {.transform = transform_identity()};
    plaza_collider_id id = 0;
    plaza_status status = make_shapes(shapes, error);
    if (!status) status = plaza_world_create(64, NULL, &world, error);
    if (!status) status = plaza_world_add(world, shapes[0], &member, sizeof member, &id, error);
    if (!status) status = plaza_world_add_group(world, &member.transform, &member.owner, error);
    for (size_t i = 0; !status && i < 21; i++) {
        status = plaza_world_add(world, shapes[i % 7], &member, sizeof member, NULL, error);
    }
    if (!status) {
        status = plaza_world_set_motion(world, member.owner, vec3(0, 0, 0), (plaza_keyframe[]){{0}, {.time_ms = 1000}},
                                        2, error);
    }
    if (!status) status = plaza_world_set_shape(world, id, shapes[1], error);
    if (!status) status = plaza_triggers_create(world, 4, NULL, &triggers, error);
    if (!status) status = plaza_triggers_watch(triggers, id, 1, error);
    if (!status) status = plaza_controller_create(NULL, NULL, &controller, error);
    if (!status) status = plaza_controller_step(controller, world, vec3(1, 0, 0), 0, 0.1F, 0, error);
    plaza_controller_destroy(controller);
    plaza_triggers_destroy(triggers);
    plaza_world_destroy(world);
    for (size_t i = 0; i < sizeof shapes / sizeof(void *); i++) plaza_shape_release(shapes[i]);
    return status;
}

TEST(in_shapes_worlds_triggers_and_controllers) {
    fail_each(use_collision, 15);
}

static plaza_status read_rig(plaza_rig *rig, const char *path, plaza_error *error) {
    plaza_text_file file;
    plaza_status status = plaza_read_file(path, 100000, &file, error);
    if (status != PLAZA_OK) return status;
    status = plaza_rig_read(rig, file.text, file.size, error);
    free(file.text);
    return status;
}

static plaza_status use_cloth(plaza_error *error) {
    plaza_rig *rig = NULL;
    plaza_secondary *secondary = NULL;
    plaza_status status = plaza_rig_create(NULL, &rig, error);
    if (!status) status = read_rig(rig, PLAZA_SOURCE_DIR "/tests/fuzz/seeds/springs.vrm", error);
    if (!status) status = plaza_rig_finish(rig, error);
    if (!status) status = plaza_secondary_create(NULL, NULL, &secondary, error);
    if (!status) status = plaza_secondary_dress(secondary, 1, rig, error);
    if (!status) {
        status = plaza_secondary_set_cue(secondary, 1, &(plaza_cue){.kind = PLAZA_CUE_WIND}, sizeof(plaza_cue),
                                         &(plaza_cue_key){.value = 1}, 1, error);
    }
    if (!status) status = plaza_secondary_update(secondary, 0.02F, error);
    plaza_secondary_destroy(secondary);
    plaza_rig_release(rig);
    return status;
}

TEST(in_reading_and_wearing_a_vrm) {
    fail_each(use_cloth, 20);
}

static plaza_status read_parks(plaza_error *error) {
    const char *const paths[] = {PLAYGROUND, PLAZA_SOURCE_DIR "/tests/fuzz/seeds/level.gltf"};
    plaza_status status = PLAZA_OK;
    for (size_t i = 0; !status && i < PLAZA_COUNT(paths); i++) {
        plaza_park *park = NULL;
        status = plaza_load_park(paths[i], &park, error);
        plaza_park_destroy(park);
    }
    return status;
}

TEST(in_reading_parks) {
    fail_each(read_parks, 50);
}

/* For a while, or until it is in this state. */
static bool reaches(actor *self, uint32_t state) {
    for (int frame = 0; frame < 1200 && actor_info(self).state != state; frame++) {
        if (actor_info(self).state == PLAZA_CLIENT_OFFLINE) break;
        stage_frame(self);
    }
    return actor_info(self).state == state;
}

static plaza_status connect_once(actor *self, const char *ticket, plaza_error *error) {
    plaza_transport transport;
    plaza_network_use_link(self->link);
    plaza_status status = plaza_client_set_ticket(self->client, ticket, error);
    if (!status) status = plaza_enet_open(PLAZA_VIRTUAL_ADDRESS, NULL, &transport, sizeof transport, error);
    plaza_network_use_link(NULL);
    return status ? status : plaza_client_connect(self->client, &transport, error);
}

/* On both ends. Whatever fails, the next session must work. */
static plaza_status run_session(plaza_error *error) {
    int64_t failing = fail_at;
    fail_at = 0;
    stage_open(park_with("'zones': [{'name': 'Z', 'center': [-150, 2, -150], 'size': [9, 4, 9]}]"), stage_config());
    actor *ada = stage_add_actor("Ada");
    const char *ticket = stage_ticket(ada->account);
    ada->has_no_backend = true;
    calls = 0;
    fail_at = failing;
    if (connect_once(ada, ticket, error) == PLAZA_OK && reaches(ada, PLAZA_CLIENT_READY)) {
        assert_ok(plaza_client_enter(ada->client, NULL, NULL));
        ada->link->address = 1;
        stage_run(4);
        plaza_client_disconnect(ada->client);
    }
    int64_t counted = calls;
    fail_at = 0;
    plaza_client_disconnect(ada->client);
    REQUIRE(reaches(ada, PLAZA_CLIENT_OFFLINE));
    actor_reconnect(ada);
    if (!reaches(ada, PLAZA_CLIENT_READY)) {
        testing_fail(__FILE__, __LINE__, "after allocation %lld: %s", (long long)failing,
                     plaza_client_disconnect_reason(ada->client)->message);
    }
    stage_close(NULL);
    calls = counted;
    return PLAZA_OK;
}

/* jansson never refuses here, so this is Plaza's own memory and Lua's. Whatever fails, nothing is left behind. */
static plaza_status go_to_the_festival(plaza_error *error) {
    (void)error;
    int64_t failing = fail_at;
    fail_at = 0;
    stage_open(park_with("'venues': [{'name': 'Hall', 'position': [0, 0, 0]}]"), stage_config())->rules =
        FESTIVAL_RULES;
    stage_restart_server();
    stage_server()->runtime.logger.level = PLAZA_LOG_OFF;
    actor *ada = stage_join("Ada", vec3(0, 0, 0)), *ben = stage_join("Ben", vec3(1, 0, 0));
    calls = 0;
    fail_at = failing;
    stage_run(0.2);
    plaza_client_interact(ada->client, ben->id, "stick", NULL, 0, NULL, NULL);
    plaza_client_interact(ben->client, ada->id, "greet", NULL, 0, NULL, NULL);
    plaza_client_relate(ada->client, ben->id, PLAZA_RELATION_PINNED, NULL, NULL);
    plaza_client_say(ben->client, PLAZA_SAY_NEARBY, 0, "Hello", NULL, NULL);
    stage_run(0.3);
    int64_t counted = calls;
    fail_at = 0;
    stage_close(NULL);
    calls = counted;
    return PLAZA_OK;
}

TEST(in_gameplay) {
    fail_each(go_to_the_festival, 200);
}

TEST(in_a_session_that_changes_its_address) {
    fail_each(run_session, 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(in_shapes_worlds_triggers_and_controllers),
        STAGE_TEST(in_reading_and_wearing_a_vrm),
        STAGE_TEST(in_reading_parks),
        STAGE_TEST(in_gameplay),
        STAGE_TEST(in_a_session_that_changes_its_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
