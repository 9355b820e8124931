#include "protocol/outbox.h"
#include "tests/support/testing.h"

/* Message n is n % 200 bytes of the value n. */
static void assert_holds_its_tail(const plaza_outbox *outbox, size_t limit) {
    uint32_t cursor = 0, size, number = outbox->forgotten;
    for (const uint8_t *message; (message = plaza_outbox_next(outbox, &cursor, &size));) {
        assert_int_equal(size, ++number % 200);
        for (uint32_t i = 0; i < size; i++) assert_int_equal(message[i], number % 256);
    }
    assert_int_equal(number, outbox->sent);
    assert_between(outbox->size, 0, limit);
}

TEST(an_outbox_holds_an_unbroken_tail_of_what_was_sent_even_when_memory_fails) {
    enum { LIMIT = 1000 };
    for (int64_t failing = 0; failing < 8; failing++) {
        counting_allocator counter;
        counting_allocator_init(&counter, failing);
        plaza_outbox outbox = {0};
        plaza_random random = {(uint64_t)failing};
        for (uint32_t number = 1; number < 2000; number++) {
            uint8_t message[200];
            memset(message, (int)(number % 256), sizeof message);
            plaza_outbox_keep(&outbox, &counter.allocator, message, number % 200, LIMIT);
            assert_true(failing || plaza_outbox_continues(&outbox, number - PLAZA_MIN(number - outbox.forgotten, 4)));
            assert_true(failing || outbox.forgotten < number);
            if (plaza_random_below(&random, 20) == 0) {
                uint32_t heard = number + 1 - plaza_random_below(&random, PLAZA_MIN(number, 5));
                plaza_outbox_confirm(&outbox, &counter.allocator, heard);
                assert_false(plaza_outbox_continues(&outbox, PLAZA_MIN(heard, number) - 1));
            }
            assert_false(plaza_outbox_continues(&outbox, number + 1));
            assert_holds_its_tail(&outbox, LIMIT);
        }
        plaza_outbox_release(&outbox, &counter.allocator);
        assert_int_equal(counter.live, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outbox_holds_an_unbroken_tail_of_what_was_sent_even_when_memory_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
