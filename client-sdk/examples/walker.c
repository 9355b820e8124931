/* A complete client. It joins a park, walks in a circle, says what it sees, and leaves.
 *
 *     [SERVER_KEY=...] [TICKET=...] [CREDENTIAL_FILE=...] plaza-walker [HOST:PORT [SECONDS]]
 *
 * Without a ticket it is a guest, and the same one in every run with the same CREDENTIAL_FILE. Keep one for each
 * server.
 */
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include <plaza/client.h>
#include <plaza/enet.h>

static int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Gives "", which makes a new guest, if nothing has been saved yet. */
static const char *load_credential(const char *path) {
    static char credential[PLAZA_CREDENTIAL_MAX + 1];
    FILE *file = path ? fopen(path, "r") : NULL;
    if (path && !file && errno != ENOENT) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    if (!file) return "";
    credential[fread(credential, 1, PLAZA_CREDENTIAL_MAX, file)] = '\0';
    fclose(file);
    return credential;
}

static void save_credential(const char *path, const char *credential) {
    if (!path) return;
    umask(077); /* Whoever can read the file can be this guest. */
    FILE *file = fopen(path, "w");
    bool written = file && fputs(credential, file) != EOF;
    if (!file || fclose(file) != 0 || !written) perror(path);
}

static void on_event(plaza_client *client, const plaza_event *event) {
    plaza_park_info park;
    plaza_fixture zone;
    plaza_avatar avatar;
    switch (event->kind) {
    case PLAZA_EVENT_READY: /* A game would build its scene from the park here, and enter when it is done. */
        plaza_park_get_info(plaza_client_park(client), &park, sizeof park);
        printf("Entering %s\n", park.name);
        plaza_client_enter(client, NULL, NULL);
        break;
    case PLAZA_EVENT_ZONE_ENTERED:
    case PLAZA_EVENT_ZONE_EXITED:
        if (!plaza_park_get_fixture(plaza_client_park(client), event->fixture, &zone, sizeof zone)) break;
        printf("%s %s\n", event->kind == PLAZA_EVENT_ZONE_ENTERED ? "Now in" : "No longer in", zone.name);
        break;
    case PLAZA_EVENT_AVATAR_PROFILE:
        if (!plaza_client_get_avatar(client, event->subject, &avatar, sizeof avatar)) break;
        printf("I see %s at %.1f, %.1f, wearing \"%s\"\n", plaza_client_avatar_name(client, avatar.id),
               avatar.pose.position.x, avatar.pose.position.z, plaza_client_avatar_outfit(client, avatar.id, 0));
        break;
    case PLAZA_EVENT_CREDENTIAL: save_credential(getenv("CREDENTIAL_FILE"), plaza_client_credential(client)); break;
    case PLAZA_EVENT_PLACED: puts("The server has moved me"); break;
    case PLAZA_EVENT_ANNOUNCEMENT: printf("Announcement: %s\n", plaza_client_event_text(client)); break;
    case PLAZA_EVENT_INTERRUPTED: puts("Reconnecting"); break;
    case PLAZA_EVENT_RESUMED: puts("Back again"); break;
    case PLAZA_EVENT_TICKET_NEEDED: /* A game would ask its backend for one, and pass it to plaza_client_set_ticket. */
        puts("I would need a new ticket to get back in");
        plaza_client_disconnect(client);
        break;
    default: break;
    }
}

/* Returns when the connection has ended. */
static void play(plaza_client *client, double seconds) {
    for (int64_t start_us = now_us();;) {
        float time = (float)(now_us() - start_us) * 1e-6F, yaw = time / 2;
        plaza_input input = {.velocity = {1.4F * sinf(yaw), 0, 1.4F * cosf(yaw)}, .yaw = yaw};
        /* This is refused, harmlessly, until the avatar has entered. */
        plaza_client_set_input(client, &input, sizeof input, NULL);
        if (time > seconds) plaza_client_disconnect(client);

        plaza_client_update(client, now_us());
        for (plaza_event event; plaza_client_poll(client, &event, sizeof event);) {
            if (event.kind == PLAZA_EVENT_DISCONNECTED) return;
            on_event(client, &event);
        }
        /* A game would draw here: plaza_client_get_pose for itself, and plaza_client_get_avatars for the others. */
        nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
    }
}

int main(int argc, char **argv) {
    const char *address = argc > 1 ? argv[1] : "127.0.0.1:7777";
    const char *outfit[] = {"hats/straw", "tops/yukata"};
    plaza_client *client = NULL;
    plaza_transport transport;
    plaza_error error;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (plaza_client_create(NULL, NULL, &client, &error) == PLAZA_OK &&
        plaza_client_set_profile(client, "Walker", outfit, 2, &error) == PLAZA_OK &&
        plaza_client_set_ticket(client, getenv("TICKET"), &error) == PLAZA_OK &&
        plaza_client_set_credential(client, load_credential(getenv("CREDENTIAL_FILE")), &error) == PLAZA_OK &&
        plaza_enet_open(address, getenv("SERVER_KEY"), &transport, sizeof transport, &error) == PLAZA_OK &&
        plaza_client_connect(client, &transport, &error) == PLAZA_OK) {
        play(client, argc > 2 ? strtod(argv[2], NULL) : 20);
        error = *plaza_client_disconnect_reason(client);
    }
    plaza_client_destroy(client);
    if (error.status == PLAZA_OK) return EXIT_SUCCESS;
    fprintf(stderr, "%s (%s)\n", error.message, plaza_status_name(error.status));
    return EXIT_FAILURE;
}
