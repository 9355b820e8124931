#include "loadtest/load/route.h"
#include "tests/support/testing.h"

static plaza_error error;

static plaza_status load(const char *text, plaza_trace *trace) {
    return plaza_trace_load(scratch_text("trace.csv", text), trace, &error);
}

TEST(a_trace_reads_the_same_however_it_was_saved) {
    static const char *const forms[] = {
        "id,t,x,y,z\na,10,1,0,-2\na,12,3.5,0,-2\nb,11,7,0.5,8\nb,11.5,7,0.5,9\n",
        "\xEF\xBB\xBFid,t,x,y,z\r\na,10,1,0,-2\r\na,12,3.5,0,-2\r\nb,11,7,0.5,8\r\nb,11.5,7,0.5,9",
        "id,t,x,y,z\ra,10,1,0,-2\rb,11,7,0.5,8\rb,11.5,7,0.5,9\ra,12,3.5,0,-2\r",
        "sep=;\nID;T;X;Y;Z\na;10;1;0;-2\na;12;3,5;0;-2\nb;11;7;0,5;8\nb;11,5;7;0,5;9\n;;;;\n",
        "Z\tnote\tId\tY\tT\tX\n9\t\tb\t0.5\t11.5\t7\n8\thm\tb\t0.5\t11\t7\n-2\t\ta\t0\t12\t3.5\n-2\t\ta\t0\t10\t1\n",
        ("A title, of sorts\n\n\"id\", t , x,y,z,\n \"a\" ,1e1,+1,0,\xE2\x88\x92"
         "2,\n\n# a comment\na,12,\"3,5\",0,-2\n"
         "id,t,x,y,z\nb,11,7,.5,8\nb,11,7,.5,8\nb,11.5,7,0.5,9\n"),
    };
    for (size_t i = 0; i < PLAZA_COUNT(forms); i++) {
        plaza_trace trace;
        assert_ok(load(forms[i], &trace));
        assert_true(trace.count == 2 && trace.duration_us == 2000000);
        assert_true(trace.people[0].count == 2 && trace.people[1].count == 2);
        assert_string_equal(trace.people[0].id, "a");
        assert_int_equal(trace.people[1].waypoints[0].time_us, 1000000);
        assert_at(trace.people[1].waypoints[1].position, vec3(7, 0.5F, 9), 0);

        plaza_route route;
        plaza_route_follow(&route, &trace.people[0], 5000000);
        plaza_truth truth = plaza_route_at(&route, 6000000);
        assert_at(truth.pose.position, vec3(2.25F, 0, -2), 1e-6);
        assert_near(truth.speed, 1.25, 1e-6);
        assert_near(truth.pose.yaw, M_PI / 2, 1e-6); /* The way that it goes. */
        plaza_trace_release(&trace);
    }
}

TEST(a_yaw_column_is_obeyed) {
    plaza_trace trace;
    assert_ok(load("id,t,x,y,z,YAW\n1,0,0,0,0,-1\n1,1,1,0,0,2\n", &trace));
    assert_near(trace.people[0].waypoints[0].yaw, -1, 0);
    plaza_trace_release(&trace);
}

TEST(a_broken_trace_is_refused_with_its_line_and_cause) {
    static const char *const cases[][2] = {
        {"", "trace.csv: found no header"},
        {"1,0,0,0,0\n", "found no header"},
        {"id,t,x,y\n1,0,0,0\n", "line 1: the header has no column \"z\""},
        {"id,t,x,y,z\n", "no rows"},
        {"id,t,x,y,z\n1,0,0,0,0\n", "every row has the same t"},
        {"id,t,x,y,z\r\n1,0,0,0,0\r\n1,1,NaN,0,0\r\n", "line 3: x is \"NaN\""},
        {"id,t,x,y,z\n1,0,0,0,2m\n", "line 2: z is \"2m\""},
        {"id,t,x,y,z\n1,0,0,0\n", "line 2: z is empty"},
        {"id,t,x,y,z\n1,0,5,1,5,0,2\n", "line 2: has 7 fields, but the header has 5"},
        {"id,t,x,y,z\n\"1,0,0,0,0\n", "line 2: has a quote"},
        {"id,t,x,y,z\n1,0,0,0,0\n1,1,0,0,0\n1,0,5,0,0\n", "line 4: id 1 is somewhere else at the same time on line 2"},
        {"id,t,x,y,z\n1,0,0,0,0\n1,1e9,0,0,0\n", "line 3: t is over a week"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        plaza_trace trace;
        assert_status(load(cases[i][0], &trace), PLAZA_ERR_CONFIG);
        assert_contains(error.message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_yaw_column_is_obeyed),
        cmocka_unit_test(a_broken_trace_is_refused_with_its_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
