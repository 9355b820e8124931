/* Fuzz targets for file formats. Input that is accepted is also used. */
#include <plaza/rig_file.h>
#include <plaza/secondary.h>

#include "loadtest/cloth/mocap.h"
#include "loadtest/load/trace.h"
#include "loadtest/report/limits.h"
#include "loadtest/report/merge.h"
#include "loadtest/report/page.h"
#include "server/app/settings.h"
#include "server/world/park_message.h"
#include "sim/controller/controller.h"
#include "sim/level/level.h"
#include "sim/play/scene.h"
#include "tests/fuzz/fuzz.h"

void fuzz_settings(input bytes) {
    static plaza_settings settings;
    plaza_error error;
    char *path = (char *)scratch_file("input", bytes.data, bytes.size), *text = (char *)bytes.data;
    check_outcome(
        plaza_settings_load(&settings, 2, (char *[]){(char *)"--config", path}, (char *[]){NULL}, NULL, &error),
        &error);
    if (strcasestr(text, "config")) return; /* A config setting would make the loader read an arbitrary local file. */
    check_outcome(plaza_settings_load(&settings, 1, &text, (char *[]){text, NULL}, NULL, &error), &error);
}

void seed_settings(void) {
    seed_text(
        "\xEF\xBB\xBF{'park': 'a.json', /* c */ 'upload_hz': 20, 'allow_guests': true, 'log_level': 'warn',} // d");
    seed_bytes("\xFF\xFE{\0}\0", 6);
    seed_text("--max-visible=64");
}

static void use_park(plaza_status status, plaza_park *park, const plaza_error *error) {
    check_outcome(status, error);
    if (status != PLAZA_OK) return;
    plaza_controller walker = plaza_controller_make(&park->avatar, park->spawns->position);
    plaza_controller_step(&walker, park->world, vec3(1, 0, 0), 1, 0.02F, 1000000, NULL);
    free(plaza_encode_park(NULL, park).bytes);
    if (park->physics.body_count) {
        plaza_park_scene scene;
        assert_ok(plaza_park_scene_build(&scene, park, (plaza_scene_spare){0}, NULL, NULL));
        plaza_dynamics_step(scene.dynamics, 16667);
        plaza_park_scene_release(&scene);
    }
    plaza_park_destroy(park);
}

static plaza_status read_from_memory(const void *context, const char *model, const char *buffer, plaza_bytes *bytes,
                                     plaza_error *error) {
    (void)model;
    (void)buffer;
    const input *from = context;
    *bytes = (plaza_bytes){malloc(from->size + 1), from->size};
    if (!bytes->data) return PLAZA_OUT_OF_MEMORY(error);
    memcpy(bytes->data, from->data, from->size + 1);
    return PLAZA_OK;
}

void fuzz_park(input bytes) {
    static const char model[] = "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{\"extensions\": "
                                "{\"OMI_physics_body\": {\"collider\": {\"shape\": 0}}}}],"
                                "\"extensions\": {\"OMI_physics_shape\": {\"shapes\": [{\"type\": \"box\"}]}}}";
    const plaza_files files = {&(input){(uint8_t *)model, sizeof model - 1}, read_from_memory};
    plaza_park *park = NULL;
    plaza_error error;
    plaza_status status = plaza_park_from_json(NULL, (char *)bytes.data, bytes.size, &files, &park, &error);
    use_park(status, park, &error);
}

void seed_park(void) {
    seed_file("server/parks/playground.json");
    seed_file("server/parks/field.json");
    seed_file("tests/fuzz/seeds/bodies.json");
    seed_text("{'name': 'P', 'spawns': [{'position': [0, 9, 0]}], 'venues': [{'name': 'V', 'position': [1, 0, 1], "
              "'models': [{'file': 'a.gltf'}]}]}");
}

void fuzz_model(input bytes) {
    plaza_park *park = NULL;
    plaza_error error;
    plaza_status status =
        plaza_park_from_model(NULL, &(plaza_files){&bytes, read_from_memory}, "a.gltf", &park, &error);
    use_park(status, park, &error);
}

void seed_model(void) {
    seed_file("tests/fuzz/seeds/level.gltf");
    seed_file("tests/fuzz/seeds/physics.gltf");
    seed_file("tests/fuzz/seeds/bodies.gltf");
    seed_file("tests/fuzz/seeds/meshopt.glb");
    seed_file("tests/fuzz/seeds/draco.glb");
    FILE *file = fopen(scratch_hills("hills.glb", 2), "rb");
    uint8_t bytes[4096];
    REQUIRE(file);
    seed_bytes(bytes, fread(bytes, 1, sizeof bytes, file));
    fclose(file);
}

/* Loads the rig onto the example body, so that the example garments are valid. */
void fuzz_rig(input bytes) {
    static const char body[] = {
#include <body.json.inc>
    };
    plaza_rig *rig;
    plaza_secondary *secondary = NULL;
    plaza_error error;
    assert_ok(plaza_rig_create(NULL, &rig, NULL));
    assert_ok(plaza_rig_read(rig, body, sizeof body, NULL));
    plaza_status status = plaza_rig_read(rig, bytes.data, bytes.size, &error);
    if (status == PLAZA_OK) status = plaza_rig_finish(rig, &error);
    if (status == PLAZA_OK) status = plaza_secondary_create(NULL, NULL, &secondary, &error);
    if (status == PLAZA_OK) status = plaza_secondary_dress(secondary, 1, rig, &error);
    for (int frame = 0; status == PLAZA_OK && frame < 2; frame++) {
        status = plaza_secondary_update(secondary, 0.02F, &error);
    }
    check_outcome(status, &error);
    plaza_secondary_destroy(secondary);
    plaza_rig_release(rig);
}

void seed_rig(void) {
    const char *const paths[] = {"client-sdk/rigs/cape.json",     "client-sdk/rigs/necklace.json",
                                 "client-sdk/rigs/ponytail.json", "client-sdk/rigs/skirt.json",
                                 "tests/fuzz/seeds/springs.vrm",  "tests/fuzz/seeds/old.vrm"};
    for (size_t i = 0; i < PLAZA_COUNT(paths); i++) seed_file(paths[i]);
}

void fuzz_trace(input bytes) {
    plaza_trace trace = {0};
    plaza_error error;
    check_outcome(plaza_trace_load(scratch_file("input", bytes.data, bytes.size), &trace, &error), &error);
    plaza_trace_release(&trace);
}

void seed_trace(void) {
    seed_text("id,t,x,y,z,yaw\na,0,0,0,0,0\nb,0,1,0,0,1\na,0.5,1,0,0,0\nb,1,1,0,1,0\n");
    seed_text("A title\r\n'ID';T;X;Y;Z\r\n1;0,0;1,5;0;0\r\n1;1,0;2;0;0\r\n");
}

void fuzz_mocap(input bytes) {
    static plaza_mocap mocap;
    plaza_error error;
    check_outcome(plaza_mocap_read(&mocap, scratch_file("input", bytes.data, bytes.size), &error), &error);
    plaza_mocap_release(&mocap);
}

void seed_mocap(void) {
    seed_text(
        "HIERARCHY\nROOT Hips\n{ OFFSET 0 0 0 CHANNELS 2 Yposition Zrotation\nJOINT Spine { OFFSET 0 9 0 CHANNELS "
        "1 Xrotation\n"
        "End Site { OFFSET 0 1 0 } } }\nMOTION\nFrames: 2\nFrame Time: 0.01\n90 0 0\n91 5 5\n");
}

void fuzz_report(input bytes) {
    static plaza_report report;
    plaza_error error;
    plaza_status status = plaza_report_load(&report, scratch_file("input", bytes.data, bytes.size), &error);
    check_outcome(status, &error);
    check_outcome(plaza_limits_apply((char *)bytes.data, &report, &error), &error);
    json_decref(plaza_report_to_json(&report));
}

void seed_report(void) {
    seed_text("pops<1, delay_ms_mean >= 5");
    seed_text(PLAZA_PAGE_DATA
              "{'pops': 1, 'park': 'P', 'virtual': true, 'interrupted': false, 'generator_saturated': false,"
              "'passed': false, 'failure': 'f', 'recording': {'step_s': [1], 'series': []}}</script>");
}
