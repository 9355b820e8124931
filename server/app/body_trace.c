#include "server/app/body_trace.h"

#include <errno.h>

#include "server/world/body_state.h"

plaza_status plaza_body_trace_open(plaza_body_trace *trace, const char *path, plaza_error *error) {
    if (!*path) return PLAZA_OK;
    trace->file = fopen(path, "we");
    if (!trace->file) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "body_trace: %s: %s", path, strerror(errno));
    fputs("step,body,x_mm,y_mm,z_mm,yaw_mrad,asleep,jumps,kicker,kicked_ms\n", trace->file);
    return PLAZA_OK;
}

void plaza_body_trace_close(plaza_body_trace *trace) {
    if (trace->file) fclose(trace->file);
    trace->file = NULL;
}

static void write_row(FILE *file, const plaza_room_body *body, const plaza_body_key *key) {
    plaza_vec3 at = vec3_scale(plaza_key_point(key, &body->extent, vec3(0, 0, 0)), 1000);
    plaza_vec3 forward = quat_rotate(key->rotation, vec3(0, 0, 1));
    bool is_kicked = key->step == body->kick.step + 1;
    fprintf(file, "%lld,%llu,%ld,%ld,%ld,%ld,%d,%d,%llu,%lld\n", (long long)key->step,
            (unsigned long long)plaza_room_body_id(body), lroundf(at.x), lroundf(at.y), lroundf(at.z),
            lroundf(1000 * atan2f(forward.x, forward.z)), key->is_asleep, key->jumps,
            is_kicked ? (unsigned long long)body->kick.avatar : 0, is_kicked ? (long long)body->kick.made_ms : 0);
}

void plaza_body_trace_write(plaza_body_trace *trace, const plaza_room_world *world) {
    const plaza_room_bodies *bodies = world->bodies;
    if (!trace->file || !bodies) return;
    for (int64_t step = PLAZA_MAX(trace->step, bodies->step - PLAZA_RECENT_STEPS) + 1; step <= bodies->step; step++) {
        for (uint32_t i = 0; i < bodies->active_count; i++) {
            const plaza_room_body *body = bodies->slots[bodies->active[i]];
            const plaza_body_key *key = &body->recent[step % PLAZA_RECENT_STEPS];
            if (plaza_room_body_is_here(body) && key->step == step) write_row(trace->file, body, key);
        }
    }
    trace->step = bodies->step;
    fflush(trace->file);
}
