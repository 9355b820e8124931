/* Audits the accounts in Redis, through a driver that is exempt from faults. */
#include "server/accounts/store/driver.h"
#include "sim/base/text.h"
#include "tests/simulation/fleet/fleet.h"

enum { COINS = 3 };

static plaza_store_driver auditor;
static plaza_account accounts[MOST_PEOPLE];

void accounts_open(void) {
    plaza_error error;
    if (plaza_store_open_driver(&(plaza_store_config){.address = "redis://127.0.0.1"}, &auditor,
                                &(plaza_store_notes){0}, &error) != PLAZA_OK) {
        testing_fail(__FILE__, __LINE__, "%s", error.message);
    }
}

void accounts_close(void) {
    auditor.close(auditor.context);
}

static void read_accounts(void) {
    plaza_job *job = plaza_job_create(PLAZA_JOB_READ, fleet.person_count, NULL);
    REQUIRE(job);
    for (uint32_t i = 0; i < job->count; i++) {
        snprintf(job->documents[i].key, sizeof job->documents[i].key, "account/%s", fleet.people[i].account);
    }
    assert_ok(auditor.run(auditor.context, job, &(plaza_error){0}));
    for (uint32_t i = 0; i < job->count; i++) {
        REQUIRE(plaza_account_open(&accounts[i], job->documents[i].data, job->documents[i].size));
    }
    plaza_job_destroy(job);
}

static int64_t stored(const person *owner, const char *name, bool is_counter) {
    plaza_account_holding like = {.is_counter = is_counter};
    plaza_text_copy(like.name, sizeof like.name, name);
    return plaza_account_count(&accounts[owner - fleet.people], &like);
}

void check_accounts(void) {
    const person *end = fleet.people + fleet.person_count;
    read_accounts();
    for (const person *self = fleet.people; self < end; self++) {
        int64_t coins = 0, minted = COINS * stored(self, "minted", true);
        for (const person *holder = fleet.people; holder < end; holder++) coins += stored(holder, self->name, false);
        if (coins != minted) {
            testing_fail(__FILE__, __LINE__, "%s has minted %lld coins, and %lld exist", self->name, (long long)minted,
                         (long long)coins);
        }
        REQUIRE(stored(self, "swaps", true) >= self->swaps);
        assert_between(stored(self, "gift", false), self->gifts, self->gifts + (self->order == ORDER_GRANT));
    }
}

static void check_shown(const person *self, const char *item) {
    int64_t shown = plaza_client_count(self->devices->client, PLAZA_HOLDING_ITEM, item);
    if (shown != stored(self, item, false)) {
        testing_fail(__FILE__, __LINE__, "%s is shown %lld of \"%s\", and has %lld", self->name, (long long)shown, item,
                     (long long)stored(self, item, false));
    }
}

void check_accounts_converged(void) {
    const person *end = fleet.people + fleet.person_count;
    check_accounts();
    for (const person *self = fleet.people; self < end; self++) {
        assert_between(stored(self, "swaps", true), self->swaps, self->swaps + self->doubtful_swaps);
        check_shown(self, "gift");
        for (const person *minter = fleet.people; minter < end; minter++) check_shown(self, minter->name);
    }
}
