/* Hair and cloth on a networked avatar. One client runs, jumps and twirls; a second watches it, animates its legs,
 * simulates its outfit, and writes what it sees as an animated SVG.
 *
 *     plaza-twirl HOST:PORT client-sdk/rigs/{body,skirt,ponytail}.json > twirl.svg
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <plaza/client.h>
#include <plaza/enet.h>
#include <plaza/rig_file.h>

#include "svg.h"

#define PI 3.14159265F
#define WARM_UP_SECONDS 1.5F

enum { DANCER, VIEWER, CLIENTS };

typedef struct game {
    plaza_client *clients[CLIENTS];
    plaza_rig *rig;
    plaza_secondary *secondary;
    plaza_avatar_id dancer;
    float stride, pace; /* The phase of the legs, and their speed. */
    plaza_error error;
} game;

static int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static plaza_status read_rig(game *self, const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *bytes =
        size >= 0 && size <= PLAZA_RIG_MAX_FILE && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size + 1) : NULL;
    self->error = (plaza_error){PLAZA_ERR_FILE, 0, "cannot be read"};
    plaza_status status = bytes && fread(bytes, 1, (size_t)size, file) == (size_t)size
                              ? plaza_rig_read(self->rig, bytes, (uint64_t)size, &self->error)
                              : PLAZA_ERR_FILE;
    if (status != PLAZA_OK) fprintf(stderr, "%s: ", path);
    if (file) fclose(file);
    free(bytes);
    return status;
}

static plaza_status set_up(game *self, const char *address, char **paths) {
    plaza_status status = plaza_rig_create(NULL, &self->rig, &self->error);
    for (; status == PLAZA_OK && *paths; paths++) status = read_rig(self, *paths);
    if (status == PLAZA_OK) status = plaza_rig_finish(self->rig, &self->error);
    if (status == PLAZA_OK) status = plaza_secondary_create(NULL, NULL, &self->secondary, &self->error);
    for (int i = 0; status == PLAZA_OK && i < CLIENTS; i++) {
        plaza_transport transport;
        status = plaza_client_create(NULL, NULL, &self->clients[i], &self->error);
        if (status == PLAZA_OK) status = plaza_enet_open(address, NULL, &transport, sizeof transport, &self->error);
        if (status == PLAZA_OK) status = plaza_client_connect(self->clients[i], &transport, &self->error);
    }
    return status;
}

static float eased(float time, float from, float to) {
    float share = fminf(fmaxf((time - from) / (to - from), 0), 1);
    return share * share * (3 - 2 * share);
}

static void dance(plaza_client *client, float time, float seconds) {
    plaza_input input = {.velocity.x = 3 * (eased(time, 0, 0.4F) - eased(time, 2, 2.3F)),
                         .yaw = PI / 2 + 4 * PI * eased(time, 2.4F, 4.2F),
                         .jump = time >= 0.9F && time - seconds < 0.9F};
    plaza_client_set_input(client, &input, sizeof input, NULL);
}

static void swing(game *self, const char *name, float angle) {
    uint32_t bone = plaza_rig_find(self->rig, PLAZA_RIG_BONES, name);
    plaza_bone_pose pose;
    if (!plaza_rig_get_bone(self->rig, bone, NULL, &pose)) return;
    pose.rotation = (plaza_quat){sinf(angle / 2), 0, 0, cosf(angle / 2)};
    plaza_secondary_animate(self->secondary, self->dancer, &bone, &pose, 1, NULL);
}

/* A game would pass the poses from its animation system. */
static void animate(game *self, const plaza_avatar *avatar, float seconds) {
    self->pace += (hypotf(avatar->velocity.x, avatar->velocity.z) - self->pace) * fminf(12 * seconds, 1);
    if (avatar->pose.state == PLAZA_STATE_GROUNDED) self->stride += 3.4F * self->pace * seconds;
    float lead = 0.2F * self->pace * sinf(self->stride), lift = 0.2F * self->pace * cosf(self->stride);
    swing(self, "LeftUpLeg", -lead);
    swing(self, "RightUpLeg", lead);
    swing(self, "LeftLeg", 0.2F * self->pace + lift);
    swing(self, "RightLeg", 0.2F * self->pace - lift);
    swing(self, "LeftArm", lead);
    swing(self, "RightArm", -lead);
    swing(self, "LeftForeArm", -0.4F * self->pace);
    swing(self, "RightForeArm", -0.4F * self->pace);
}

static plaza_status update_client(game *self, plaza_client *client, int64_t time_us) {
    plaza_client_update(client, time_us);
    for (plaza_event event; plaza_client_poll(client, &event, sizeof event);) {
        if (event.kind == PLAZA_EVENT_READY) plaza_client_enter(client, NULL, NULL);
        if (event.kind != PLAZA_EVENT_DISCONNECTED) continue;
        self->error = *plaza_client_disconnect_reason(client);
        return self->error.status;
    }
    return PLAZA_OK;
}

/* This much is all that a host needs. Returns whether the dancer is in view. */
static int simulate(game *self, float seconds, plaza_avatar *avatar) {
    plaza_client_info info;
    plaza_client_get_info(self->clients[DANCER], &info, sizeof info);
    self->dancer = info.avatar;
    if (!plaza_client_get_avatar(self->clients[VIEWER], self->dancer, avatar, sizeof *avatar)) return 0;
    plaza_secondary_dress(self->secondary, self->dancer, self->rig, NULL);
    plaza_client_drive(self->clients[VIEWER], self->secondary, NULL, 0, NULL);
    animate(self, avatar, seconds);
    plaza_secondary_update(self->secondary, seconds, NULL);
    return 1;
}

static plaza_status film(game *self) {
    int64_t last_us = now_us(), start_us = last_us + 20000000;
    for (int frame = 0, seen = 0; frame < SVG_FRAMES;) {
        const int64_t time_us = now_us();
        const float seconds = (float)(time_us - last_us) * 1e-6F;
        last_us = time_us;
        dance(self->clients[DANCER], (float)(time_us - start_us) * 1e-6F, seconds);
        for (int i = 0; i < CLIENTS; i++) {
            if (update_client(self, self->clients[i], time_us) != PLAZA_OK) return self->error.status;
        }
        plaza_avatar avatar;
        if (simulate(self, seconds, &avatar)) {
            if (!seen++) start_us = time_us + (int64_t)(WARM_UP_SECONDS * 1e6F);
            if (avatar.source_time_us - start_us >= frame * 1000000 / SVG_HZ) {
                svg_frame(frame++, self->secondary, self->dancer, self->rig);
            }
        } else if (time_us > start_us) {
            self->error = (plaza_error){PLAZA_ERR_TIMEOUT, 0, "the viewer cannot see the dancer"};
            return PLAZA_ERR_TIMEOUT;
        }
        nanosleep(&(struct timespec){.tv_nsec = 8000000}, NULL);
    }
    return PLAZA_OK;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("Usage: plaza-twirl HOST:PORT RIG_FILE... > twirl.svg\n", stderr);
        return EXIT_FAILURE;
    }
    game self = {0};
    plaza_status status = set_up(&self, argv[1], argv + 2);
    if (status == PLAZA_OK) status = film(&self);
    if (status != PLAZA_OK) fprintf(stderr, "%s (%s)\n", self.error.message, plaza_status_name(status));
    for (int i = 0; i < CLIENTS; i++) plaza_client_destroy(self.clients[i]);
    plaza_secondary_destroy(self.secondary);
    plaza_rig_release(self.rig);
    return status == PLAZA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
