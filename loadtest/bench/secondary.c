#include <stdlib.h>
#include <uv.h>

#include "loadtest/bench/contest.h"
#include "loadtest/cloth/specimens.h"
#include "loadtest/cloth/trials.h"
#include "sim/secondary/secondary.h"

enum { ROUNDS = 25, WARM_UP_FRAMES = 30, LARGE_CROWD = 128, MOST_JOINTS = 256, WIDEST = 0, QUAD = 1, SCALAR = 2 };

typedef struct variant {
    const char *name, *help;
    plaza_specimen specimen;
    uint32_t instructions;
    uint32_t avatars; /* 0 for as many as the command line asks for. */
    bool off_beat;
} variant;

#define BY_INSTRUCTIONS(specimen)                                                                                      \
    {"plaza", "the widest instructions", specimen, .instructions = WIDEST},                                            \
        {"quad", "SSE2 or NEON", specimen, .instructions = QUAD},                                                      \
        {"scalar", "plain C", specimen, .instructions = SCALAR},                                                       \
        {"uneven", "frames that end between steps", specimen, .off_beat = true}, {                                     \
        "crowd", "128 avatars", specimen, .avatars = LARGE_CROWD                                                       \
    }

static const variant of_springs[] = {BY_INSTRUCTIONS(PLAZA_SPECIMEN_SPRINGS)};
static const variant of_rods[] = {BY_INSTRUCTIONS(PLAZA_SPECIMEN_RODS),
                                  {"mesh", "with a mesh of 1,024 triangles", .specimen = PLAZA_SPECIMEN_MESH},
                                  {"face", "with those as a face", .specimen = PLAZA_SPECIMEN_FACE},
                                  {"woven", "two woven rings of rods", .specimen = PLAZA_SPECIMEN_WOVEN},
                                  {"layers", "those as layers", .specimen = PLAZA_SPECIMEN_LAYERS},
                                  {"outfit", "ponytail, skirts, cape and necklace", .specimen = PLAZA_SPECIMEN_OUTFIT}};

typedef struct contender {
    const variant *is;
    plaza_secondary *secondary;
    uint32_t avatars, frames, work;
    double seconds, us[ROUNDS];
} contender;

static const char *use_instructions(plaza_secondary *secondary, uint32_t wanted) {
    uint32_t count = 0;
    while (plaza_secondary_use_instructions(secondary, count)) count++;
    if (wanted == QUAD && count == 1) return NULL;
    return plaza_secondary_use_instructions(secondary, wanted == WIDEST ? 0 : count + wanted - SCALAR - 1);
}

/* Times each frame from the poses going in to the joints coming out. */
static plaza_status run_frames(contender *self, uint32_t count, plaza_error *error) {
    plaza_joint joints[MOST_JOINTS];
    plaza_status status = PLAZA_OK;
    for (uint32_t end = self->frames + count; status == PLAZA_OK && self->frames < end; self->frames++) {
        float seconds = self->frames == 1 && self->is->off_beat ? 1.0F / 70 : 1.0F / 60;
        self->seconds += seconds;
        for (uint32_t i = 0; status == PLAZA_OK && i < self->avatars; i++) {
            plaza_bone_pose place = plaza_specimen_place(i, self->seconds);
            /* Otherwise all the avatars would touch. */
            if (self->is->specimen == PLAZA_SPECIMEN_OUTFIT) place.position.x += 2 * (float)i;
            status = plaza_secondary_place(self->secondary, i + 1, &place, NULL, error);
        }
        if (status == PLAZA_OK) status = plaza_secondary_update(self->secondary, seconds, error);
        for (uint32_t i = 0; i < self->avatars; i++) {
            plaza_secondary_get_joints(self->secondary, i + 1, joints, MOST_JOINTS);
        }
    }
    return status;
}

static plaza_status prepare(contender *self, plaza_error *error) {
    plaza_secondary_config config;
    plaza_secondary_config_defaults(&config, sizeof config);
    config.capacity = self->avatars;
    config.budget = UINT32_MAX;
    plaza_rig *rig = NULL;
    plaza_status status = plaza_specimen_make(self->is->specimen, &rig, error);
    if (status == PLAZA_OK) status = plaza_secondary_create(&config, NULL, &self->secondary, error);
    for (uint32_t i = 0; status == PLAZA_OK && i < self->avatars; i++) {
        status = plaza_secondary_dress(self->secondary, i + 1, rig, error);
    }
    plaza_rig_release(rig);
    if (status != PLAZA_OK) return status;
    if (use_instructions(self->secondary, self->is->instructions)) return run_frames(self, WARM_UP_FRAMES, error);
    plaza_secondary_destroy(self->secondary);
    self->secondary = NULL;
    return PLAZA_OK;
}

static plaza_status take_turn(contender *self, uint32_t round, uint32_t frames, plaza_error *error) {
    uint64_t start_ns = uv_hrtime();
    plaza_status status = run_frames(self, frames, error);
    self->us[round] = (double)(uv_hrtime() - start_ns) / 1000 / frames;
    self->work = 0;
    for (uint32_t i = 0; status == PLAZA_OK && i < self->avatars; i++) {
        plaza_character_info info;
        plaza_secondary_get_info(self->secondary, i + 1, &info, sizeof info);
        self->work += info.work;
        if (info.detail != PLAZA_DETAIL_FULL || info.asleep) {
            status = PLAZA_FAIL(error, PLAZA_ERR_STATE, "avatar %u was not simulated", i);
        }
    }
    return status;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(contender *self, const plaza_contest *contest) {
    qsort(self->us, ROUNDS, sizeof *self->us, ascending);
    double us = self->us[ROUNDS / 2];
    if (contest->json) {
        plaza_print_figure(self->is->name, "frame_us", self->secondary, us);
    } else if (self->secondary) {
        printf("%-8s%8.1f us a frame, %5.1f ns a unit of work: %s\n", self->is->name, us, us * 1000 / self->work,
               self->is->help);
    }
}

static plaza_status race(const plaza_contest *contest, const variant *variants, size_t count, plaza_error *error) {
    contender all[PLAZA_COUNT(of_rods)] = {0};
    plaza_status status = PLAZA_OK;
    for (size_t i = 0; status == PLAZA_OK && i < count; i++) {
        all[i] = (contender){&variants[i], .avatars = variants[i].avatars ? variants[i].avatars : contest->avatars};
        status = prepare(&all[i], error);
    }
    for (uint32_t turn = 0; status == PLAZA_OK && turn < ROUNDS * count; turn++) {
        contender *next = &all[turn % count];
        if (next->secondary) {
            status = take_turn(next, turn / (uint32_t)count, (contest->steps + ROUNDS - 1) / ROUNDS, error);
        }
    }
    if (status == PLAZA_OK) {
        const char *widest = use_instructions(all->secondary, WIDEST);
        printf(contest->json ? "{\"clients\":%u,\"instructions\":\"%s\","
                             : "%u avatars of 68 joints at 60 Hz, with %s\n",
               contest->avatars, widest);
    }
    for (size_t i = 0; i < count; i++) {
        if (status == PLAZA_OK) report(&all[i], contest);
        plaza_secondary_destroy(all[i].secondary);
    }
    return status;
}

static plaza_status conclude(const plaza_contest *contest, plaza_status status) {
    if (status == PLAZA_OK && contest->json) printf("\"steps\":%u}\n", contest->steps);
    return status;
}

plaza_status plaza_contest_springs(const plaza_contest *contest, plaza_error *error) {
    return conclude(contest, race(contest, of_springs, PLAZA_COUNT(of_springs), error));
}

static plaza_status try_motion(const char *path, plaza_wear_result *wear, plaza_error *error) {
    plaza_mocap *mocap = plaza_alloc(NULL, 1, sizeof *mocap);
    if (!mocap) return PLAZA_OUT_OF_MEMORY(error);
    plaza_status status = plaza_mocap_read(mocap, path, error);
    if (status == PLAZA_OK) status = plaza_trial_wear(mocap, wear, error);
    plaza_mocap_release(mocap);
    free(mocap);
    return status;
}

plaza_status plaza_contest_rods(const plaza_contest *contest, plaza_error *error) {
    static const uint32_t rates[] = {200, 240, 300};
    float sags[PLAZA_COUNT(rates)];
    plaza_tangle_result tangle;
    plaza_wear_result wear = {0};
    bool worn = *contest->motion;
    plaza_status status = worn ? try_motion(contest->motion, &wear, error) : PLAZA_OK;
    for (size_t i = 0; status == PLAZA_OK && i < PLAZA_COUNT(rates); i++) {
        status = plaza_trial_sag(rates[i], &sags[i], error);
    }
    if (status == PLAZA_OK) status = plaza_trial_tangle(&tangle, error);
    if (status == PLAZA_OK) status = race(contest, of_rods, PLAZA_COUNT(of_rods), error);
    if (status != PLAZA_OK) return status;
    if (contest->json) {
        for (size_t i = 0; i < PLAZA_COUNT(rates); i++) printf("\"sag_%u_hz_mm\":%.2f,", rates[i], sags[i] * 1000);
        printf("\"untangle_s\":%.2f,", tangle.seconds);
        plaza_print_figure("stretch", "rods_percent", worn, wear.rod_stretch * 100);
        plaza_print_figure("stretch", "sheets_percent", worn, wear.sheet_stretch * 100);
        plaza_print_figure("penetration", "mm_p99", worn, wear.penetration_p99 * 1000);
        plaza_print_figure("penetration", "touching_mm_p99", worn, wear.touching_p99 * 1000);
        plaza_print_figure("penetration", "mm_max", worn, wear.penetration_max * 1000);
        return conclude(contest, status);
    }
    printf("A cantilever that should sag by %.0f mm sags by %.2f, %.2f and %.2f at 200, 240 and 300 Hz\n",
           PLAZA_CANTILEVER_SAG * 1000, sags[0] * 1000, sags[1] * 1000, sags[2] * 1000);
    printf("Three layers that cross in %u places part in %.2f s\n", tangle.crossed_at_start, tangle.seconds);
    if (!worn) return PLAZA_OK;
    printf("Through the motion, rods stretch by at most %.3f%% and sheets by %.3f%%\n", wear.rod_stretch * 100,
           wear.sheet_stretch * 100);
    printf("Penetration is %.2f mm at p99, %.2f mm among points that touch, and at most %.2f mm\n",
           wear.penetration_p99 * 1000, wear.touching_p99 * 1000, wear.penetration_max * 1000);
    return PLAZA_OK;
}
