/* Fuzz targets for network input. */
#include "tests/support/wire.h"

#include "client-sdk/core/park_message.h"
#include "protocol/crowd_map.h"
#include "protocol/timeline.h"
#include "protocol/tracking.h"
#include "sim/controller/controller.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/fake_server.h"
#include "tests/support/rogue.h"
#include "tests/support/stage.h"

#define YARD                                                                                                           \
    "'solids': [{'center': [5, 2, 0], 'size': [0.1, 4, 20]}], 'zones': [{'name': 'Z', 'center': [0, 2, 0], 'size': "   \
    "[2, 4, 2]}]"

typedef struct message_list {
    size_t size;
    uint8_t at[2048];
} message_list;

static void add_message(message_list *messages, const void *message) {
    size_t size = protobuf_c_message_pack(message, messages->at + messages->size + 1);
    REQUIRE(size < 256);
    messages->at[messages->size] = (uint8_t)size;
    messages->size += 1 + size;
}

static plaza_codec field_codec(void) {
    return plaza_codec_make((plaza_aabb){{-200, 0, -200}, {200, 20, 200}}, 4, 100);
}

/* A short walk that ends at this time. */
static ProtobufCBinaryData some_path(bool is_record, int64_t time_ms) {
    static uint8_t bytes[PLAZA_PATH_MAX_SIZE];
    const plaza_codec codec = field_codec();
    plaza_sample samples[4];
    for (int i = 0; i < 4; i++) {
        samples[i] =
            plaza_codec_sample(&codec, &(plaza_pose){{0.1F * (float)i, 0, 0}, .user = i == 2}, time_ms - 30 * (3 - i));
    }
    plaza_written written = is_record ? plaza_write_path_record(&codec, 1, samples, 4, bytes, sizeof bytes)
                                      : plaza_write_upload(&codec, samples, 4, bytes, sizeof bytes);
    return (ProtobufCBinaryData){written.size, bytes};
}

/* ---- The pose codec */

void fuzz_poses(input bytes) {
    const plaza_codec codec = field_codec();
    plaza_path path, again;
    uint32_t slot;
    for (plaza_bit_reader reader = bits_reader(bytes.data, bytes.size); !bits_at_end(&reader);) {
        if (!plaza_read_record(&codec, &reader, 1000000, &slot, &path)) break;
    }
    if (!plaza_read_upload(&codec, bytes.data, bytes.size, 10000000, INT64_MIN, &path)) return;
    uint8_t written[PLAZA_PATH_MAX_SIZE];
    size_t size = plaza_write_upload(&codec, path.samples, path.count, written, sizeof written).size;
    REQUIRE(plaza_read_upload(&codec, written, size, 10000000, INT64_MIN, &again) && again.count <= path.count);
    for (uint32_t i = 0; i < again.count; i++) {
        const plaza_sample *first = &path.samples[path.count - again.count + i];
        REQUIRE(plaza_samples_look_alike(first, &again.samples[i]) && first->time_ms == again.samples[i].time_ms);
    }
}

void seed_poses(void) {
    for (int is_record = 0; is_record < 2; is_record++) {
        seed_bytes(some_path(is_record, 1000000).data, some_path(is_record, 1000000).len);
    }
}

/* ---- A client's messages. The first byte says whether the client has entered. */

void fuzz_room(input bytes) {
    if (bytes.size == 0) return;
    wire_open(park_with(YARD), 4, NULL);
    raw_client *bystander = wire_join(vec3(0, 0, 0)),
               *sender = *bytes.data % 2 ? wire_join(vec3(0, 0, 0)) : wire_dial(548);
    bytes = (input){bytes.data + 1, bytes.size - 1};
    for (int count = 0; bytes.size && count < 40; count++) {
        input message = next_piece(&bytes);
        wire_run(110);
        wire_say_bytes(sender, message.data, message.size);
        wire_move(bystander, vec3(0, 0, 0), wire_now_ms());
    }
    wire_run(250);
    REQUIRE(!bystander->closed && bystander->placements == 0);
    wire_close(NULL);
}

void seed_room(void) {
    char *outfit[] = {(char *)"hat", (char *)""};
    Plaza__Resume resume = {PROTOBUF_C_MESSAGE_INIT(&plaza__resume__descriptor), .attempt = 1};
    Plaza__Credential credential = {PROTOBUF_C_MESSAGE_INIT(&plaza__credential__descriptor), {32, (uint8_t[32]){1}}};
    Plaza__Hello hello = {PROTOBUF_C_MESSAGE_INIT(&plaza__hello__descriptor),
                          1,
                          (char *)"Ada",
                          2,
                          outfit,
                          (char *)"t",
                          &resume,
                          &credential};
    Plaza__ParkKnown known = PLAZA__PARK_KNOWN__INIT;
    Plaza__Fetch fetch = {PROTOBUF_C_MESSAGE_INIT(&plaza__fetch__descriptor), 1, (uint32_t[]){0}};
    Plaza__Upload upload = {PROTOBUF_C_MESSAGE_INIT(&plaza__upload__descriptor),
                            1,
                            .path = some_path(false, 1000110),
                            1,
                            true,
                            1,
                            (uint32_t[]){0},
                            1,
                            (uint64_t[]){1},
                            1};
    Plaza__Leave leave = {PROTOBUF_C_MESSAGE_INIT(&plaza__leave__descriptor), &upload};
    for (uint8_t entered = 0; entered < 2; entered++) {
        message_list messages = {1, {entered}};
        if (!entered) add_message(&messages, &PLAZA_TO_SERVER(HELLO, hello, &hello));
        add_message(&messages, &PLAZA_TO_SERVER(UPLOAD, upload, &upload));
        add_message(&messages, &PLAZA_TO_SERVER(FETCH, fetch, &fetch));
        add_message(&messages, &PLAZA_TO_SERVER(PARK_KNOWN, park_known, &known));
        add_message(&messages, &PLAZA_TO_SERVER(LEAVE, leave, &leave));
        seed_bytes(messages.at, messages.size);
    }
}

/* ---- A server's messages. The first byte says whether the client has entered. */

void fuzz_client(input bytes) {
    if (bytes.size == 0) return;
    if (*bytes.data % 2) {
        get_inside();
        plaza_client_set_playback(fake.client, 0, *bytes.data / 2 % 2, NULL);
    } else {
        assert_ok(start(NULL));
    }
    assert_ok(plaza_client_set_far_crowd(fake.client, 32, NULL));
    bytes = (input){bytes.data + 1, bytes.size - 1};
    for (int count = 0; bytes.size && count < 40; count++) {
        input message = next_piece(&bytes);
        queue_bytes(message.data, message.size);
        plaza_client_set_input(fake.client, &(plaza_input){.velocity.x = 1}, sizeof(plaza_input), NULL);
        if (run(12) == PLAZA_CLIENT_READY) plaza_client_enter(fake.client, NULL, NULL);
        plaza_avatar avatars[128];
        uint32_t drawn = plaza_client_get_avatars(fake.client, avatars, 128, sizeof *avatars);
        for (uint32_t i = 0; i < PLAZA_MIN(drawn, 128); i++) {
            plaza_tracking tracking = {0};
            plaza_client_get_tracking(fake.client, avatars[i].id, &tracking, sizeof tracking);
            REQUIRE(vec3_is_finite(avatars[i].pose.position) && isfinite(tracking.head.rotation.w));
        }
        plaza_figure figures[32];
        for (uint32_t i = plaza_client_get_figures(fake.client, figures, 32, sizeof *figures); i-- > 0;) {
            REQUIRE(vec3_is_finite(figures[i].position));
        }
    }
    check_outcome(plaza_client_disconnect_reason(fake.client)->status, plaza_client_disconnect_reason(fake.client));
    clean_up(NULL);
}

static void add_gameplay(message_list *messages) {
    const ProtobufCBinaryData fields = {7, (uint8_t *)"\x0A\x05\x0A\x01k\x10\x01"};
    Plaza__Action action = plaza_action_to_wire(&(const plaza_action){"", 17, 900, 1, PLAZA_ACTION_FACE, 1, 0}, 5600);
    action.name = (char *)"bow";
    Plaza__Own__Timeline timeline = {PROTOBUF_C_MESSAGE_INIT(&plaza__own__timeline__descriptor), 1,
                                     (Plaza__Action *[]){&action}, 1};
    Plaza__Own__Holding holding = {PROTOBUF_C_MESSAGE_INIT(&plaza__own__holding__descriptor), (char *)"fox", 2, false};
    Plaza__Contact contact = {PROTOBUF_C_MESSAGE_INIT(&plaza__contact__descriptor), 1, (char *)"Z", 1, 17, true};
    Plaza__Own own = {PROTOBUF_C_MESSAGE_INIT(&plaza__own__descriptor),
                      1,
                      (Plaza__Own__Holding *[]){&holding},
                      1,
                      (Plaza__Contact *[]){&contact},
                      fields,
                      NULL,
                      &timeline,
                      true};
    Plaza__Offer offer = {
        PROTOBUF_C_MESSAGE_INIT(&plaza__offer__descriptor), 1, 17, (char *)"Z", (char *)"swap", fields};
    Plaza__Snapshot snapshot = {
        PROTOBUF_C_MESSAGE_INIT(&plaza__snapshot__descriptor),
        2,
        5700000,
        200,
        .n_revisions = 2,
        .revisions = (uint32_t[]){1, 1},
        .n_posts = 1,
        .posts = &(ProtobufCBinaryData){12, (uint8_t *)"\x08\x03\x18\x01\x35\x01\x01\x20\x40\x42\x01p"}};
    add_message(messages, &PLAZA_TO_CLIENT(OWN, own, &own));
    add_message(messages, &PLAZA_TO_CLIENT(OFFER, offer, &offer));
    add_message(messages, &PLAZA_TO_CLIENT(SNAPSHOT, snapshot, &snapshot));
}

static void add_extras(message_list *messages) {
    uint8_t tracked[PLAZA_TRACKED_SLOT_SIZE + PLAZA_TRACKED_MAX_SIZE] = {1}, cells[PLAZA_CROWD_MAX_SIZE];
    const plaza_tracked_sample sample = plaza_tracking_pack(&(plaza_tracking){.parts = PLAZA_ALL_TRACKED}, 1.7F, 5500);
    const plaza_crowd_cell crowd[] = {{1, 1, 0, 3, 4, 2, true, true, 5, 6}, {.column = 2, .row = 1, .count = 9}};
    Plaza__Motion motion = {
        PROTOBUF_C_MESSAGE_INIT(&plaza__motion__descriptor),
        5550000,
        some_path(true, 5540),
        {PLAZA_TRACKED_SLOT_SIZE + plaza_write_tracked(&sample, tracked + PLAZA_TRACKED_SLOT_SIZE), tracked}};
    Plaza__CrowdMap map = {PROTOBUF_C_MESSAGE_INIT(&plaza__crowd_map__descriptor),
                           5550000,
                           2,
                           PLAZA_COUNT(crowd),
                           {plaza_write_crowd_cells(crowd, PLAZA_COUNT(crowd), cells), cells}};
    add_message(messages, &PLAZA_TO_CLIENT(MOTION, motion, &motion));
    add_message(messages, &PLAZA_TO_CLIENT(CROWD_MAP, crowd_map, &map));
    map.time_us += 1000000;
    add_message(messages, &PLAZA_TO_CLIENT(CROWD_MAP, crowd_map, &map));
}

void seed_client(void) {
    Plaza__Vec3 place = plaza_vec3_to_wire(vec3(1, 0, 1));
    Plaza__Rates rates = {PROTOBUF_C_MESSAGE_INIT(&plaza__rates__descriptor), 50, 100, 1};
    Plaza__Welcome welcome = {PROTOBUF_C_MESSAGE_INIT(&plaza__welcome__descriptor),
                              16,
                              4,
                              &rates,
                              100,
                              2,
                              .spawn = &place,
                              .park_size = 9,
                              .content_size = 9,
                              .chunk_size = 256};
    Plaza__InternedString string = {PROTOBUF_C_MESSAGE_INIT(&plaza__interned_string__descriptor), 1, (char *)"hat"};
    Plaza__Snapshot snapshot = {PROTOBUF_C_MESSAGE_INIT(&plaza__snapshot__descriptor),
                                1,
                                5500000,
                                200,
                                .upload = 1,
                                .n_arrivals = 1,
                                .arrivals = (uint64_t[]){17},
                                .poses = some_path(true, 5500),
                                .n_profiles = 1,
                                .profiles = &(ProtobufCBinaryData){8, (uint8_t *)"\x08\x11\x12\x01Z\x1A\x01\x01"},
                                .n_strings = 1,
                                .strings = (Plaza__InternedString *[]){&string}};
    Plaza__Placement placement = {PROTOBUF_C_MESSAGE_INIT(&plaza__placement__descriptor), 1, .time_ms = 5600,
                                  .position = &place};
    const plaza_fixture_spec spec = {"Z", transform_identity(), PLAZA_FIXTURE_ZONE, .venue = PLAZA_NO_VENUE,
                                     .patch = {PLAZA_PATCH_LAUNCH, .launch = {0, 5, 0}}};
    plaza_wire_fixture wire;
    Plaza__Fixture *fixture = plaza_fixture_to_wire(&spec, &wire);
    fixture->revision = 1;
    Plaza__Changes changes = {PROTOBUF_C_MESSAGE_INIT(&plaza__changes__descriptor), 1, &fixture, .revision = 1};
    for (uint8_t mode = 0; mode < 4; mode++) {
        message_list messages = {1, {mode}};
        if (mode % 2 == 0) add_message(&messages, &PLAZA_TO_CLIENT(WELCOME, welcome, &welcome));
        add_message(&messages, &PLAZA_TO_CLIENT(SNAPSHOT, snapshot, &snapshot));
        add_message(&messages, &PLAZA_TO_CLIENT(RATES, rates, &rates));
        add_message(&messages, &PLAZA_TO_CLIENT(PLACEMENT, placement, &placement));
        add_message(&messages, &PLAZA_TO_CLIENT(CHANGES, changes, &changes));
        add_extras(&messages);
        add_gameplay(&messages);
        seed_bytes(messages.at, messages.size);
    }
}

/* ---- The park's content, which fuzz_client cannot reach because of the content hash */

void fuzz_content(input bytes) {
    const ProtobufCBinaryData data = {bytes.size, bytes.data};
    plaza_error error;
    plaza_shape *mesh = NULL;
    check_outcome(plaza_decode_mesh(NULL, data, &mesh, &error), &error);
    plaza_shape_release(mesh);
    plaza_park *park;
    plaza_mesh_source *sources;
    plaza_status status = plaza_decode_park(NULL, data, &park, &sources, &error);
    check_outcome(status, &error);
    if (status != PLAZA_OK) return;
    plaza_codec_make(plaza_park_boundary(park), 4, 100);
    plaza_controller walker = plaza_controller_make(&park->avatar, aabb_center(plaza_park_boundary(park)));
    plaza_controller_step(&walker, park->world, vec3(1, 0, 0), 1, 0.02F, 1000000, NULL);
    plaza_park_destroy(park);
    free(sources);
}

void seed_content(void) {
    const char *const paths[] = {PLAYGROUND, PLAZA_SOURCE_DIR "/tests/fuzz/seeds/level.gltf"};
    for (size_t i = 0; i < PLAZA_COUNT(paths); i++) {
        plaza_park *park = park_file(paths[i]);
        plaza_content content = plaza_encode_park(NULL, park);
        seed_bytes(content.bytes, content.park_size);
        seed_bytes(content.bytes + content.park_size, content.size - content.park_size);
        free(content.bytes);
        plaza_park_destroy(park);
    }
}

/* ---- Raw datagrams: on an admitted connection, from an unknown address, and to a client that is connecting */

void fuzz_datagram(input bytes) {
    stage_open(park_with(""), stage_config());
    rogue member, dialler;
    rogue_dial(&member, PLAZA_VIRTUAL_ADDRESS);
    for (; !member.opened; stage_run(0.02)) rogue_pump(&member);
    rogue_hello(&member, stage_ticket("member"));
    for (; !member.welcomed; stage_run(0.02)) rogue_pump(&member);
    const ENetHost *server = stage_enet_host();
    ENetAddress behind = server->peers->address;
    behind = (ENetAddress){behind.host + ENET_HOST_TO_NET_32(1), (uint16_t)(behind.port + 1)};
    rogue_dial(&dialler, PLAZA_VIRTUAL_ADDRESS);
    enet_host_flush(dialler.host);
    for (int count = 0; bytes.size && count < 20; count++) {
        input piece = next_piece(&bytes);
        const ENetBuffer buffer = {.data = piece.data, .dataLength = piece.size};
        rogue_forge(&member, piece.data, piece.size);
        enet_socket_send(dialler.host->socket, &dialler.server, &buffer, 1);
        enet_socket_send(server->socket, &behind, &buffer, 1);
        stage_run(0.025);
        rogue_pump(&dialler);
    }
    REQUIRE(stage_clients() == 1 && server->peers->totalWaitingData < 80000);
    rogue_release(&member);
    rogue_release(&dialler);
    stage_close(NULL);
}

void seed_datagram(void) {
    static const char commands[] = "\x0A\x49\x01\x00\x00\x00\x01\x00\x02hi"
                                   "\x1A\x88\x00\x00\x03\x00\x03\x00\x02\0\0\0\x02\0\0\0\0\0\0\0\x04\0\0\0\0hi"
                                   "\x08\x86\x00\x00\x05\x00\x02hi"
                                   "\x0C\xFF\xFFP\x01\0\0\0\0\0\0\0\x01"
                                   "\x08\x84\xFF\x00\x09\0\0\0\0";
    seed_bytes(commands, sizeof commands - 1);
}

/* ---- Both sides of the handshake, and sealed messages */

void fuzz_handshake(input bytes) {
    const plaza_keyring keyring = keyring_from(TEST_KEYS);
    plaza_noise noise;
    plaza_seal seal;
    uint8_t message[PLAZA_ANSWER_SIZE];
    plaza_noise_start(&noise, PLAZA_PROLOGUE, keyring.server_keys);
    plaza_noise_answer(&noise, keyring.server_keys, bytes.data, bytes.size, "", message, &seal);
    for (input rest = bytes; rest.size;) {
        input piece = next_piece(&rest);
        REQUIRE(!plaza_seal_unwrap(&seal, (plaza_channel)(piece.size % 2), piece.data, &piece.size));
    }
    plaza_noise_start(&noise, PLAZA_PROLOGUE, keyring.server_keys);
    plaza_noise_greet(&noise, "", message);
    plaza_key proved;
    REQUIRE(!plaza_noise_finish(&noise, bytes.data, bytes.size, &proved, &seal) ||
            memcmp(&proved, &keyring.server_keys->public, sizeof proved) != 0);
}

void seed_handshake(void) {
    seed_bytes((const uint8_t[PLAZA_ANSWER_SIZE]){40, 9}, PLAZA_ANSWER_SIZE);
}
