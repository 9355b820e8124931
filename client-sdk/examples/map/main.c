/* A live map of a park in the terminal, drawn from what one client sees.
 * Without a terminal it tours the park for a few seconds and prints a summary.
 *
 *     plaza-map [HOST:PORT]
 */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <plaza/enet.h>

#include "draw.h"

enum { HEADLESS_US = 10000000, FRAMES_PER_DRAW = 3, MAX_ZONES = 16 };
#define SPEED 4.0F

typedef struct visitor {
    plaza_client *client;
    bool has_screen, inside, touring;
    float scale;
    plaza_input input;
    uint32_t goal; /* The venue that the tour is heading for. */
    plaza_vec3 checked_at;
    int64_t entered_us, checked_us;
    uint32_t zone_count, zones[MAX_ZONES];
    uint32_t most_in_view, met, zones_entered, corrections;
    char news[600];
} visitor;

static volatile sig_atomic_t quitting;

static void quit(int signal_number) {
    (void)signal_number;
    quitting = 1;
}

static int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void head(visitor *self, float yaw) {
    self->input = (plaza_input){.velocity = {SPEED * sinf(yaw), 0, SPEED * cosf(yaw)}, .yaw = yaw};
}

/* Walks straight at a venue, sliding along whatever is in the way, and picks another once it gets no further. */
static void tour(visitor *self) {
    plaza_pose own;
    plaza_park_info park;
    plaza_venue venue = {0};
    plaza_client_get_pose(self->client, &own);
    plaza_park_get_info(plaza_client_park(self->client), &park, sizeof park);
    if (now_us() - self->checked_us > 1000000) {
        float progress = hypotf(own.position.x - self->checked_at.x, own.position.z - self->checked_at.z);
        if (progress < SPEED / 3) self->goal += 7;
        self->checked_at = own.position;
        self->checked_us = now_us();
    }
    if (park.venue_count) {
        plaza_park_get_venue(plaza_client_park(self->client), self->goal % park.venue_count, &venue, sizeof venue);
    }
    float x = venue.position.x - own.position.x, z = venue.position.z - own.position.z;
    head(self, atan2f(x, z));
    if (hypotf(x, z) < 1) self->input.velocity = (plaza_vec3){0};
}

/* Interacts with whatever is nearest. A prop is always opened, whichever interaction was asked for. */
static void interact(visitor *self, const char *with_people) {
    plaza_id target = 0;
    plaza_client_get_reachable(self->client, &target, 1);
    const char *name = PLAZA_ID_KIND(target) == PLAZA_ID_PROP ? "open" : with_people;
    snprintf(self->news, sizeof self->news, "%s", target ? name : "nothing is in reach");
    if (target) plaza_client_interact(self->client, target, name, NULL, 0, NULL, NULL);
}

static void read_keys(visitor *self) {
    for (int key; (key = screen_key());) {
        switch (key) {
        case 'w': head(self, atan2f(0, -1)); break;
        case 'a': head(self, atan2f(-1, 0)); break;
        case 's': head(self, atan2f(0, 1)); break;
        case 'd': head(self, atan2f(1, 0)); break;
        case ' ': self->input.velocity = (plaza_vec3){0}; break;
        case 't': break;
        case 'e': interact(self, "greet"); continue;
        case 'c': interact(self, "stick"); continue;
        case '+':
        case '=': self->scale = fmaxf(self->scale / 1.4F, 0.2F); continue;
        case '-': self->scale = fminf(self->scale * 1.4F, 8); continue;
        case 'q': quitting = 1; continue;
        default: continue;
        }
        self->touring = key == 't';
    }
}

static void on_event(visitor *self, const plaza_event *event) {
    if (event->kind == PLAZA_EVENT_READY) {
        self->inside = plaza_client_enter(self->client, NULL, NULL) == PLAZA_OK;
        self->entered_us = event->time_us;
    } else if (event->kind == PLAZA_EVENT_REACH_ENTERED && self->touring &&
               PLAZA_ID_KIND(event->subject) == PLAZA_ID_PROP) {
        plaza_client_interact(self->client, event->subject, "open", NULL, 0, NULL, NULL);
    } else if (event->kind == PLAZA_EVENT_MESSAGE || (event->kind == PLAZA_EVENT_REPLY && event->reason != PLAZA_OK)) {
        const char *sender = plaza_client_event_sender(self->client);
        snprintf(self->news, sizeof self->news, "%s%s%s", sender, *sender ? ": " : "",
                 plaza_client_event_text(self->client));
    } else if (event->kind == PLAZA_EVENT_RESTARTED) {
        self->inside = false;
    } else if (event->kind == PLAZA_EVENT_ZONE_ENTERED && self->zone_count < MAX_ZONES) {
        self->zones[self->zone_count++] = event->fixture;
        self->zones_entered++;
    } else if (event->kind == PLAZA_EVENT_ZONE_EXITED) {
        for (uint32_t i = 0; i < self->zone_count; i++) {
            if (self->zones[i] == event->fixture) self->zones[i] = self->zones[--self->zone_count];
        }
    }
    self->met += event->kind == PLAZA_EVENT_AVATAR_PROFILE;
    self->corrections += event->kind == PLAZA_EVENT_PLACED && event->reason != PLAZA_PLACED_TELEPORT;
}

static void show(const visitor *self) {
    static screen frame;
    plaza_fixture zone = {0};
    if (self->zone_count) {
        plaza_park_get_fixture(plaza_client_park(self->client), self->zones[self->zone_count - 1], &zone, sizeof zone);
    }
    draw_map(&frame, self->client, self->scale, zone.name, self->news);
    screen_show(&frame);
}

/* Returns when the connection has ended. */
static void visit(visitor *self) {
    for (uint32_t frame = 0;; frame++) {
        if (self->has_screen) read_keys(self);
        if (self->inside && self->touring) tour(self);
        plaza_client_set_input(self->client, &self->input, sizeof self->input, NULL);
        if (quitting || (!self->has_screen && self->inside && now_us() - self->entered_us > HEADLESS_US)) {
            plaza_client_disconnect(self->client);
        }
        plaza_client_update(self->client, now_us());
        for (plaza_event event; plaza_client_poll(self->client, &event, sizeof event);) {
            if (event.kind == PLAZA_EVENT_DISCONNECTED) return;
            on_event(self, &event);
        }
        uint32_t in_view = plaza_client_get_avatars(self->client, NULL, 0, 0);
        if (in_view > self->most_in_view) self->most_in_view = in_view;
        if (self->has_screen && self->inside && frame % FRAMES_PER_DRAW == 0) show(self);
        nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
    }
}

static void summarise(const visitor *self) {
    plaza_client_info info;
    plaza_park_info park;
    plaza_client_get_info(self->client, &info, sizeof info);
    plaza_park_get_info(plaza_client_park(self->client), &park, sizeof park);
    printf("Walked through \"%s\" for %.0f s\n", park.name, (double)(now_us() - self->entered_us) * 1e-6);
    printf("  Most in view at once   %u\n  People met by name     %u\n  Zones entered          %u\n",
           self->most_in_view, self->met, self->zones_entered);
    printf("  Snapshots received     %llu\n  Playback delay         %u ms\n  Corrections            %u\n",
           (unsigned long long)info.snapshots, info.delay_ms, self->corrections);
}

int main(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("Usage: [SERVER_KEY=...] [TICKET=...] plaza-map [HOST:PORT]\n", stderr);
        return EXIT_FAILURE;
    }
    visitor self = {.touring = true, .scale = 1, .goal = 9};
    plaza_transport transport;
    plaza_error error;
    signal(SIGINT, quit);
    signal(SIGTERM, quit);
    if (plaza_client_create(NULL, NULL, &self.client, &error) == PLAZA_OK &&
        plaza_client_set_profile(self.client, "Map", NULL, 0, &error) == PLAZA_OK &&
        plaza_client_set_ticket(self.client, getenv("TICKET"), &error) == PLAZA_OK &&
        plaza_enet_open(argc > 1 ? argv[1] : "127.0.0.1:7777", getenv("SERVER_KEY"), &transport, sizeof transport,
                        &error) == PLAZA_OK &&
        plaza_client_connect(self.client, &transport, &error) == PLAZA_OK) {
        self.has_screen = screen_open();
        visit(&self);
        if (self.has_screen) screen_close();
        if (self.inside) summarise(&self);
        error = *plaza_client_disconnect_reason(self.client);
    }
    plaza_client_destroy(self.client);
    if (error.status == PLAZA_OK) return EXIT_SUCCESS;
    fprintf(stderr, "plaza-map: %s (%s)\n", error.message, plaza_status_name(error.status));
    return EXIT_FAILURE;
}
