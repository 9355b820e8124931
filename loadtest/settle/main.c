/* Steps a park's bodies with nobody in it, and tells a level designer what became of them. */
#include <stdio.h>
#include <stdlib.h>

#include "server/base/options.h"
#include "server/world/park_file.h"
#include "sim/base/alloc.h"
#include "sim/json/reader.h"
#include "sim/level/physics_check.h"
#include "sim/play/scene.h"

#define USAGE "Usage: plaza-settle PARK [--seconds N] [--json]\n"

typedef struct settings {
    double seconds;
    bool json, help, version;
} settings;

static const plaza_option table[] = {
    PLAZA_OPTION(settings, "seconds", NUMBER, seconds, "N", "How long to simulate", .min = 0, .max = 3600),
    PLAZA_OPTION(settings, "json", SWITCH, json, NULL, "Print the report as JSON"),
    PLAZA_OPTION(settings, "help", SWITCH, help, NULL, "Print this"),
    PLAZA_OPTION(settings, "version", SWITCH, version, NULL, "Print the version")};

/* In the order of the report, which begins with what is most likely a mistake. */
typedef enum fate { LOST, CRUSHED, AWAKE, KINEMATIC, RESTING, FATES } fate;
static const char *const fate_names[FATES][2] = {
    {"lost", "Lost"}, {"crushed", "Crushed"}, {"awake", "Awake"}, {"kinematic", "Kinematic"}, {"resting", "Resting"}};

typedef struct trial {
    const plaza_park *park;
    plaza_park_scene scene;
    struct outcome {
        fate fate;
        double since_s;
    } * bodies;
    double *broke_s; /* For each joint, or 0 if it holds. */
    double seconds;
    bool overflowed;
} trial;

/* ---- Simulating */

static plaza_body_state state_of(const trial *self, uint32_t body) {
    plaza_body_state state = {0};
    plaza_body_get(self->scene.dynamics, self->scene.bodies[body], &state, sizeof state);
    return state;
}

static void take_events(trial *self) {
    bool has_broken = false;
    plaza_body_event event;
    while (plaza_dynamics_poll(self->scene.dynamics, &event, sizeof event)) {
        has_broken |= event.kind == PLAZA_JOINT_BROKE;
        self->overflowed |= event.kind == PLAZA_CONTACTS_OVERFLOWED;
        if (event.kind != PLAZA_BODY_LOST && event.kind != PLAZA_BODY_CRUSHED) continue;
        self->bodies[event.body_user - PLAZA_SCENE_FIRST_BODY] =
            (struct outcome){event.kind == PLAZA_BODY_LOST ? LOST : CRUSHED, self->seconds};
    }
    for (uint32_t i = 0; has_broken && i < self->park->physics.joint_count; i++) {
        plaza_joint_state joint = {0};
        plaza_joint_get(self->scene.dynamics, self->scene.joints[i], &joint, sizeof joint);
        if (joint.broken && self->broke_s[i] == 0) self->broke_s[i] = self->seconds;
    }
}

static void watch_sleep(trial *self) {
    for (uint32_t i = 0; i < self->park->physics.body_count; i++) {
        plaza_body_state state = state_of(self, i);
        fate now = state.flags & PLAZA_BODY_ASLEEP ? RESTING : AWAKE;
        if (state.type == PLAZA_BODY_KINEMATIC) now = KINEMATIC;
        if (!(state.flags & PLAZA_BODY_DISABLED) && now != self->bodies[i].fate) {
            self->bodies[i] = (struct outcome){now, self->seconds};
        }
    }
}

static void simulate(trial *self, double seconds) {
    int64_t hz = self->scene.config.step_hz, steps = llround(seconds * (double)hz);
    watch_sleep(self);
    for (int64_t step = 1; step <= steps; step++) {
        self->seconds = (double)step / (double)hz;
        plaza_park_scene_step(&self->scene, step * 1000000 / hz);
        take_events(self);
        watch_sleep(self);
    }
}

/* ---- Reporting */

/* To a thousandth, and never -0. */
static double rounded(double value) {
    return round(value * 1000) / 1000 + 0.0;
}

static double turn_degrees(plaza_quat from, plaza_quat to) {
    plaza_quat turn = quat_mul(to, quat_inverse(from));
    return 2 * atan2f(vec3_length(quat_vector(turn)), fabsf(turn.w)) * 180 / PLAZA_PI;
}

static void print_body(const trial *self, uint32_t index) {
    const plaza_park_body *body = &self->park->physics.bodies[index];
    const struct outcome *outcome = &self->bodies[index];
    plaza_body_state state = state_of(self, index);
    plaza_vec3 at = state.position;
    printf("%-9s %s at [%.8g, %.8g, %.8g]", fate_names[outcome->fate][1],
           plaza_label_source(&body->source, "bodies").text, rounded(at.x), rounded(at.y), rounded(at.z));
    if (outcome->fate == AWAKE || outcome->fate == KINEMATIC) {
        printf(", at %.2f m/s and %.0f degrees a second", vec3_length(state.velocity),
               vec3_length(state.spin) * 180 / PLAZA_PI);
    } else {
        printf(" after %.2f s", outcome->since_s);
    }
    printf("; it moved %.2f m and turned %.0f degrees\n", vec3_distance(body->position, at),
           turn_degrees(body->rotation, state.rotation));
}

static void print_text(const trial *self) {
    const plaza_park_physics *physics = &self->park->physics;
    uint32_t counts[FATES] = {0}, broken = 0;
    for (uint32_t i = 0; i < physics->body_count; i++) counts[self->bodies[i].fate]++;
    for (uint32_t i = 0; i < physics->joint_count; i++) broken += self->broke_s[i] > 0;
    printf("Park      \"%s\" after %g s\n", self->park->info.name, self->seconds);
    if (self->park->notes.text) fputs(self->park->notes.text, stdout);
    printf("Bodies    %u", physics->body_count);
    for (fate each = 0; each < FATES; each++) printf(", %s: %u", fate_names[each][0], counts[each]);
    printf("\nJoints    %u, broken: %u\n", physics->joint_count, broken);
    if (self->overflowed) puts("Warning   there were too many contacts, so some bodies passed through each other");
    for (uint32_t i = 0; i < physics->joint_count; i++) {
        if (self->broke_s[i] == 0) continue;
        printf("Broken    %s after %.2f s\n", plaza_label_source(&physics->joints[i].source, "joints").text,
               self->broke_s[i]);
    }
    for (fate each = 0; each < FATES; each++) {
        for (uint32_t i = 0; i < physics->body_count; i++) {
            if (self->bodies[i].fate == each) print_body(self, i);
        }
    }
}

static json_t *describe_body(const trial *self, uint32_t index) {
    const plaza_park_body *body = &self->park->physics.bodies[index];
    plaza_body_state state = state_of(self, index);
    plaza_vec3 at = state.position;
    plaza_quat q = state.rotation;
    return json_pack("{ss ss sf s[fff] s[ffff] sf sf sf}", "name", plaza_label_source(&body->source, "bodies").text,
                     "state", fate_names[self->bodies[index].fate][0], "since_s", rounded(self->bodies[index].since_s),
                     "position", rounded(at.x), rounded(at.y), rounded(at.z), "rotation", q.x, q.y, q.z, q.w, "speed",
                     rounded(vec3_length(state.velocity)), "moved", rounded(vec3_distance(body->position, at)),
                     "turned_degrees", rounded(turn_degrees(body->rotation, q)));
}

static json_t *describe_joint(const trial *self, uint32_t index) {
    bool is_broken = self->broke_s[index] > 0;
    return json_pack("{ss sb so*}", "name",
                     plaza_label_source(&self->park->physics.joints[index].source, "joints").text, "broken", is_broken,
                     "since_s", is_broken ? json_real(rounded(self->broke_s[index])) : NULL);
}

static plaza_status print_json(const trial *self, plaza_error *error) {
    const plaza_park *park = self->park;
    json_t *bodies = json_array(), *joints = json_array();
    bool failed = false;
    for (uint32_t i = 0; i < park->physics.body_count; i++) {
        failed |= json_array_append_new(bodies, describe_body(self, i)) != 0;
    }
    for (uint32_t i = 0; i < park->physics.joint_count; i++) {
        failed |= json_array_append_new(joints, describe_joint(self, i)) != 0;
    }
    json_t *report = json_pack("{ss sf ss sb so so}", "park", park->info.name, "seconds", self->seconds, "notes",
                               park->notes.text ? park->notes.text : "", "contacts_overflowed", self->overflowed,
                               "bodies", bodies, "joints", joints);
    failed = failed || json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(8)) != 0;
    json_decref(report);
    if (failed) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "cannot write the report");
    putchar('\n');
    return PLAZA_OK;
}

/* ---- The program */

static plaza_status run(const char *path, const settings *given, plaza_error *error) {
    plaza_park *park = NULL;
    plaza_status status = plaza_load_park(path, &park, error);
    if (status != PLAZA_OK) return status;
    trial self = {park, .bodies = plaza_alloc(NULL, park->physics.body_count, sizeof *self.bodies),
                  .broke_s = plaza_alloc(NULL, park->physics.joint_count, sizeof *self.broke_s)};
    status = self.bodies && self.broke_s
                 ? plaza_park_scene_build(&self.scene, park, (plaza_scene_spare){0}, NULL, error)
                 : PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) simulate(&self, given->seconds);
    if (status == PLAZA_OK && given->json) status = print_json(&self, error);
    if (status == PLAZA_OK && !given->json) print_text(&self);
    plaza_park_scene_release(&self.scene);
    free(self.bodies);
    free(self.broke_s);
    plaza_park_destroy(park);
    return status;
}

/* Takes the first argument that is no flag, and no flag's value, out of the list. NULL if there is none. */
static const char *take_path(int *count, char **arguments) {
    for (int i = 0; i < *count; i++) {
        const char *argument = arguments[i];
        if (*argument == '-' || (i > 0 && strcmp(arguments[i - 1], "--seconds") == 0)) continue;
        memmove(&arguments[i], &arguments[i + 1], (size_t)(--*count - i) * sizeof *arguments);
        return argument;
    }
    return NULL;
}

int main(int argc, char **argv) {
    settings given = {.seconds = 10};
    plaza_options options = {.table = table, .count = PLAZA_COUNT(table), .values = &given};
    int count = argc - 1;
    const char *path = take_path(&count, argv + 1);
    plaza_error error;
    plaza_status status = plaza_options_from_flags(&options, count, argv + 1, &error);
    if (status == PLAZA_OK && given.help) {
        puts(USAGE "Steps the bodies of a JSON or glTF park, and says what became of them.\n");
        plaza_options_print_help(&options, stdout);
    } else if (status == PLAZA_OK && given.version) {
        printf("plaza-settle %s\n", plaza_version());
    } else if (status == PLAZA_OK && !path) {
        fputs(USAGE, stderr);
        return 2;
    } else if (status == PLAZA_OK) {
        status = run(path, &given, &error);
    }
    if (status == PLAZA_OK) return 0;
    fprintf(stderr, "plaza-settle: %s (%s)\n", error.message, plaza_status_name(status));
    return 1;
}
