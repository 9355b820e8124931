#include "server/life/letters.h"

#include "server/life/contacts.h"

enum {
    GREETING_INTERVAL_MS = 120000,
    GREETING_LIFETIME_MS = 150000, /* A letter may be lost. */
    ANSWER_MS = 5000,
};

static void send_letter(const plaza_life *life, const char *account, json_t *letter) {
    life->config.neighbours->send(life->config.neighbours->context, account, letter);
}

void plaza_letters_touch(void *context, const char *account) {
    const plaza_life *life = context;
    if (life->config.neighbours) send_letter(life, account, json_pack("{ss}", "about", "account"));
}

/* The news is "came", which asks for an answer, "here" or "gone". */
static json_t *presence(const plaza_resident *resident, const char *news) {
    return json_pack("{ss ss ss}", "about", "presence", "from", plaza_resident_account(resident), "news", news);
}

static void tell_friends(const plaza_life *life, const plaza_resident *resident, const char *news) {
    for (uint32_t i = 0; life->config.neighbours && i < resident->friend_count; i++) {
        send_letter(life, resident->friends[i].contact.account, presence(resident, news));
    }
}

void plaza_letters_greet(plaza_life *life, plaza_resident *resident) {
    int64_t now_ms = plaza_life_now_ms(life);
    if (!resident->joined || (resident->greeted_ms && now_ms - resident->greeted_ms < GREETING_INTERVAL_MS)) return;
    tell_friends(life, resident, resident->greeted_ms ? "here" : "came");
    resident->greeted_ms = now_ms;
}

void plaza_life_doubt_friends(plaza_life *life) {
    int64_t now_ms = plaza_life_now_ms(life);
    for (plaza_resident *resident = life->residents; resident < life->residents + life->room->sessions_used;
         resident++) {
        for (uint32_t i = 0; resident->joined && i < resident->friend_count; i++) {
            struct plaza_friend *friend = &resident->friends[i];
            if (friend->avatar || friend->online_until_ms <= now_ms + ANSWER_MS) continue;
            friend->online_until_ms = now_ms + ANSWER_MS;
            send_letter(life, friend->contact.account, presence(resident, "came"));
        }
    }
}

void plaza_letters_say_goodbye(plaza_life *life, const plaza_resident *resident) {
    tell_friends(life, resident, "gone");
}

void plaza_letters_whisper(plaza_life *life, const plaza_resident *speaker, const char *account, const char *text) {
    send_letter(life, account,
                json_pack("{ss ss ss ss}", "about", "message", "from", plaza_resident_account(speaker), "name",
                          plaza_persona_name(life, &speaker->persona), "text", text));
}

/* ---- Receiving */

static const char *text_in(const json_t *letter, const char *key, size_t most) {
    const char *text = json_string_value(json_object_get(letter, key));
    return text && plaza_text_is_plain(text, most) ? text : "";
}

static void on_presence(plaza_life *life, plaza_resident *resident, struct plaza_friend *friend, const char *news) {
    friend->online_until_ms = strcmp(news, "gone") == 0 ? 0 : plaza_life_now_ms(life) + GREETING_LIFETIME_MS;
    plaza_resident_wake(life, resident, plaza_life_now_ms(life));
    if (strcmp(news, "came") == 0) send_letter(life, friend->contact.account, presence(resident, "here"));
}

static void on_message(plaza_life *life, const plaza_resident *resident, const struct plaza_friend *friend,
                       const json_t *letter) {
    Plaza__Said said = PLAZA__SAID__INIT;
    said.scope = PLAZA__ASK__SAY__SCOPE__DIRECT;
    said.from = PLAZA_MAKE_ID(PLAZA_ID_CONTACT, friend->contact.number);
    said.from_name = (char *)text_in(letter, "name", PLAZA_MAX_NAME);
    said.text = (char *)text_in(letter, "text", PLAZA_MAX_TEXT);
    plaza_session_tell(life->room, resident->session, &PLAZA_TO_CLIENT(SAID, said, &said));
}

void plaza_life_deliver(plaza_life *life, const char *account, const json_t *letter) {
    plaza_resident *resident = plaza_vault_holder(life->vault, account);
    const char *about = text_in(letter, "about", PLAZA_KEY_MAX);
    if (!resident) return;
    if (strcmp(about, "account") == 0) plaza_vault_reread(life->vault, resident->locker);
    struct plaza_friend *friend = plaza_friend_of(resident, 0, text_in(letter, "from", PLAZA_MAX_ACCOUNT));
    if (friend && strcmp(about, "presence") == 0) {
        on_presence(life, resident, friend, text_in(letter, "news", PLAZA_KEY_MAX));
    }
    if (friend && strcmp(about, "message") == 0) on_message(life, resident, friend, letter);
}
