#include "server/accounts/account.h"

#include <stdlib.h>
#include <string.h>

#include <stored.pb-c.h>

#include "sim/base/text.h"

typedef Plaza__Stored__Account__Holding stored_holding;
typedef Plaza__Stored__Account__Contact stored_contact;

static bool read_account(plaza_account *account, const Plaza__Stored__Account *stored) {
    if (stored->n_holdings > PLAZA_MAX_HOLDINGS || stored->n_contacts > PLAZA_MAX_RELATIONS) return false;
    account->holding_count = (uint32_t)stored->n_holdings;
    account->contact_count = (uint32_t)stored->n_contacts;
    account->last_contact = stored->last_contact;
    for (uint32_t i = 0; i < account->holding_count; i++) {
        const stored_holding *from = stored->holdings[i];
        if (!plaza_is_key(from->name) || from->count > PLAZA_MAX_INTEGER) return false;
        account->holdings[i] = (plaza_account_holding){.count = (int64_t)from->count, .is_counter = from->is_counter};
        plaza_text_copy(account->holdings[i].name, sizeof account->holdings->name, from->name);
    }
    for (uint32_t i = 0; i < account->contact_count; i++) {
        const stored_contact *from = stored->contacts[i];
        plaza_account_contact *contact = &account->contacts[i];
        *contact = (plaza_account_contact){.relation = from->relation, .number = from->number};
        plaza_text_copy(contact->account, sizeof contact->account, from->account);
        plaza_text_copy(contact->name, sizeof contact->name, from->name);
    }
    return plaza_fields_unpack(stored->looks, &account->looks) &&
           plaza_fields_unpack(stored->attributes, &account->attributes);
}

bool plaza_account_open(plaza_account *account, const uint8_t *data, size_t size) {
    plaza_decoder decoder;
    const Plaza__Stored__Account *stored =
        plaza_decode(&decoder, NULL, &plaza__stored__account__descriptor, data, size);
    bool ok = stored && read_account(account, stored);
    plaza_decoder_release(&decoder);
    return ok;
}

static plaza_status pack(const plaza_fields *fields, ProtobufCBinaryData *out, plaza_error *error) {
    return plaza_fields_pack(fields->list, fields->count, PLAZA_MAX_FIELD_BYTES, out, error);
}

plaza_status plaza_account_encode(const plaza_account *account, uint8_t **data, size_t *size, plaza_error *error) {
    stored_holding holdings[PLAZA_MAX_HOLDINGS], *holding_list[PLAZA_MAX_HOLDINGS];
    stored_contact contacts[PLAZA_MAX_RELATIONS], *contact_list[PLAZA_MAX_RELATIONS];
    uint8_t looks[PLAZA_MAX_FIELD_BYTES], attributes[PLAZA_MAX_FIELD_BYTES];
    for (uint32_t i = 0; i < account->holding_count; i++) {
        plaza__stored__account__holding__init(holding_list[i] = &holdings[i]);
        holdings[i].name = (char *)account->holdings[i].name;
        holdings[i].count = (uint64_t)account->holdings[i].count;
        holdings[i].is_counter = account->holdings[i].is_counter;
    }
    for (uint32_t i = 0; i < account->contact_count; i++) {
        plaza__stored__account__contact__init(contact_list[i] = &contacts[i]);
        contacts[i].account = (char *)account->contacts[i].account;
        contacts[i].name = (char *)account->contacts[i].name;
        contacts[i].relation = account->contacts[i].relation;
        contacts[i].number = account->contacts[i].number;
    }
    Plaza__Stored__Account stored = PLAZA__STORED__ACCOUNT__INIT;
    stored.holdings = holding_list;
    stored.n_holdings = account->holding_count;
    stored.contacts = contact_list;
    stored.n_contacts = account->contact_count;
    stored.last_contact = account->last_contact;
    stored.looks.data = looks;
    stored.attributes.data = attributes;
    plaza_status status = pack(&account->looks, &stored.looks, error);
    if (status == PLAZA_OK) status = pack(&account->attributes, &stored.attributes, error);
    if (status != PLAZA_OK) return status;
    *size = plaza__stored__account__get_packed_size(&stored);
    *data = *size ? malloc(*size) : NULL;
    if (*data) plaza__stored__account__pack(&stored, *data);
    return *data || !*size ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

static uint32_t holding_index(const plaza_account *account, const plaza_account_holding *like) {
    uint32_t at = 0;
    while (at < account->holding_count && (account->holdings[at].is_counter != like->is_counter ||
                                           strcmp(account->holdings[at].name, like->name) != 0)) {
        at++;
    }
    return at;
}

int64_t plaza_account_count(const plaza_account *account, const plaza_account_holding *like) {
    uint32_t at = holding_index(account, like);
    return at < account->holding_count ? account->holdings[at].count : 0;
}

const plaza_account_contact *plaza_account_contact_numbered(const plaza_account *account, uint32_t number) {
    for (uint32_t i = 0; i < account->contact_count; i++) {
        if (account->contacts[i].number == number) return &account->contacts[i];
    }
    return NULL;
}

static plaza_status add_holding(plaza_account *account, const plaza_account_holding *addition, int64_t most,
                                plaza_error *error) {
    uint32_t at = holding_index(account, addition);
    int64_t count = plaza_account_count(account, addition) + addition->count;
    if (count < 0) return PLAZA_FAIL(error, PLAZA_ERR_LACKING, "there is not enough of \"%s\"", addition->name);
    if (addition->count > 0 && count > most) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "\"%s\" may not exceed %lld", addition->name, (long long)most);
    }
    if (at == PLAZA_MAX_HOLDINGS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "an account may have %d kinds of item and counter",
                          PLAZA_MAX_HOLDINGS);
    }
    if (at == account->holding_count) account->holdings[account->holding_count++] = *addition;
    account->holdings[at].count = count;
    if (count == 0) account->holdings[at] = account->holdings[--account->holding_count];
    return PLAZA_OK;
}

static plaza_status set_contact(plaza_account *account, const plaza_account_contact *wanted, plaza_error *error) {
    uint32_t at = account->contact_count, other_pins = 0;
    for (uint32_t i = 0; i < account->contact_count; i++) {
        if (strcmp(account->contacts[i].account, wanted->account) == 0) at = i;
        other_pins += i != at && account->contacts[i].relation == PLAZA__CONTACT__RELATION__PINNED;
    }
    if (wanted->relation == PLAZA__CONTACT__RELATION__NONE) {
        if (at < account->contact_count) account->contacts[at] = account->contacts[--account->contact_count];
        return PLAZA_OK;
    }
    if (wanted->relation == PLAZA__CONTACT__RELATION__PINNED && other_pins >= PLAZA_MAX_PINNED) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "%d people may be pinned", PLAZA_MAX_PINNED);
    }
    if (at == PLAZA_MAX_RELATIONS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "%d people may be pinned or blocked", PLAZA_MAX_RELATIONS);
    }
    uint32_t number = at < account->contact_count ? account->contacts[at].number : ++account->last_contact;
    account->contact_count += at == account->contact_count;
    account->contacts[at] = *wanted;
    account->contacts[at].number = number;
    return PLAZA_OK;
}

plaza_status plaza_account_apply(plaza_account *account, const plaza_change *change, plaza_error *error) {
    if (change->kind == PLAZA_CHANGE_HOLDING) return add_holding(account, &change->holding, change->most, error);
    if (change->kind == PLAZA_CHANGE_CONTACT) return set_contact(account, &change->contact, error);
    bool is_look = plaza_look_of(change->attribute.key) != PLAZA_NO_LOOK;
    return plaza_fields_put(is_look ? &account->looks : &account->attributes, &change->attribute, error);
}
