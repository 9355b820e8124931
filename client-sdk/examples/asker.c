/* Sends a park's rules one request, and prints the reply and the account as they are then.
 *
 *     [SERVER_KEY=...] [TICKET=...] plaza-asker HOST:PORT REQUEST [FIELD=TEXT]...
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <plaza/enet.h>
#include <plaza/life.h>

static int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static plaza_status ask(plaza_client *client, char **words, plaza_error *error) {
    plaza_field fields[PLAZA_MAX_FIELDS];
    uint32_t count = 0;
    for (; count < PLAZA_MAX_FIELDS && words[count + 1]; count++) {
        char *key = words[count + 1], *equals = strchr(key, '=');
        if (equals) *equals = '\0';
        fields[count] = equals ? plaza_field_text(key, equals + 1) : plaza_field_flag(key, 1);
    }
    return plaza_client_request(client, words[0], fields, count, NULL, error);
}

static void print_reply(const plaza_client *client, plaza_status status) {
    plaza_field fields[PLAZA_MAX_FIELDS];
    plaza_holding holdings[32];
    printf("%s %s\n", plaza_status_name(status), plaza_client_event_text(client));
    for (uint32_t i = 0, count = plaza_client_event_fields(client, fields, PLAZA_MAX_FIELDS); i < count; i++) {
        const plaza_field *field = &fields[i];
        printf("%s: ", field->key);
        if (field->type == PLAZA_FIELD_TEXT) puts(field->text);
        if (field->type == PLAZA_FIELD_FLAG) puts(field->integer ? "true" : "false");
        if (field->type == PLAZA_FIELD_INTEGER || field->type == PLAZA_FIELD_NUMBER) printf("%.16g\n", field->number);
        if (field->type == PLAZA_FIELD_VECTOR) {
            printf("%g, %g, %g\n", field->vector.x, field->vector.y, field->vector.z);
        }
    }
    for (uint32_t i = 0, count = plaza_client_get_holdings(client, holdings, 32, sizeof *holdings); i < count && i < 32;
         i++) {
        printf("I have %lld %s\n", (long long)holdings[i].count, holdings[i].name);
    }
}

/* Returns when the connection has ended. */
static void play(plaza_client *client, char **words, plaza_error *error) {
    for (;; nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL)) {
        plaza_client_update(client, now_us());
        for (plaza_event event; plaza_client_poll(client, &event, sizeof event);) {
            if (event.kind == PLAZA_EVENT_READY) plaza_client_enter(client, NULL, NULL);
            if (event.kind == PLAZA_EVENT_ACCOUNT_READY && ask(client, words, error) != PLAZA_OK) return;
            if (event.kind == PLAZA_EVENT_REPLY) print_reply(client, event.reason);
            if (event.kind == PLAZA_EVENT_REPLY || event.kind == PLAZA_EVENT_TICKET_NEEDED) {
                plaza_client_disconnect(client);
            }
            if (event.kind != PLAZA_EVENT_DISCONNECTED) continue;
            *error = *plaza_client_disconnect_reason(client);
            return;
        }
    }
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("Usage: plaza-asker HOST:PORT REQUEST [FIELD=TEXT]...\n", stderr);
        return 2;
    }
    plaza_client *client = NULL;
    plaza_transport transport;
    plaza_error error;
    if (plaza_client_create(NULL, NULL, &client, &error) == PLAZA_OK &&
        plaza_client_set_ticket(client, getenv("TICKET"), &error) == PLAZA_OK &&
        plaza_enet_open(argv[1], getenv("SERVER_KEY"), &transport, sizeof transport, &error) == PLAZA_OK &&
        plaza_client_connect(client, &transport, &error) == PLAZA_OK) {
        play(client, argv + 2, &error);
    }
    plaza_client_destroy(client);
    if (error.status != PLAZA_OK) {
        fprintf(stderr, "plaza-asker: %s (%s)\n", error.message, plaza_status_name(error.status));
    }
    return error.status == PLAZA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
