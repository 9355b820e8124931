#include "sim/secondary/scenery.h"

#include "sim/base/transform.h"
#include "sim/collision/contacts.h"
#include "sim/secondary/press.h"
#include "sim/secondary/surroundings.h"

#define MARGIN 0.04F     /* Metres that a particle may stray from its straight course in a frame. */
#define SOLID_SPEED 3.0F /* In m/s, the speed up to which a moving solid is found before it arrives. */

enum { MOST_WATCHED = 32 };

static plaza_probe probe_of(const plaza_character *self, plaza_aabb bounds) {
    const plaza_bone_pose *place = &self->state->place;
    return plaza_probe_box(pose_point(place, aabb_center(bounds)), place->rotation,
                           vec3_scale(aabb_size(bounds), fabsf(place->scale)));
}

bool plaza_scenery_is_near(const plaza_scenery *scenery, plaza_character *self) {
    if (!scenery->world || self->state->detail != PLAZA_DETAIL_FULL) return false;
    const plaza_probe probe = probe_of(self, plaza_surroundings_reach(self));
    plaza_collider_id solids[MOST_WATCHED];
    uint32_t count =
        plaza_world_overlap(scenery->world, &probe, &(plaza_filter){.time_us = scenery->time_us}, solids, MOST_WATCHED);
    for (uint32_t i = 0; self->frame.still && i < PLAZA_MIN(count, MOST_WATCHED); i++) {
        plaza_collider collider;
        plaza_world_get(scenery->world, solids[i], &collider, sizeof collider);
        plaza_world_locate(scenery->world, solids[i], scenery->time_us, &collider.transform);
        self->frame.input_hash += plaza_hash(&collider, sizeof collider);
    }
    return count > 0;
}

/* Where that point of the solid was in the character's space when the frame began. */
static plaza_vec3 point_then(const plaza_scenery *scenery, const plaza_character *self, const plaza_hit *hit) {
    plaza_transform now, then;
    plaza_world_locate(scenery->world, hit->collider, scenery->time_us, &now);
    plaza_world_locate(scenery->world, hit->collider, scenery->time_us - (int64_t)(self->frame.seconds * 1e6F), &then);
    bool moved = !vec3_equal(now.position, then.position) || !vec3_equal(now.x, then.x);
    return pose_undo(&self->frame.world_then,
                     moved ? transform_point(&then, plaza_transform_undo(&now, hit->point)) : hit->point);
}

static void find_for_particle(const plaza_scope *scope, const plaza_scenery *scenery, plaza_character *self,
                              uint32_t particle, plaza_vec3 start, float seconds) {
    const plaza_bone_pose *place = &self->state->place;
    float radius = plaza_radius_of(self, particle);
    float within = radius + MARGIN + (vec3_length(VEC_OF(self->motion, velocity, particle)) + SOLID_SPEED) * seconds;
    plaza_contacts contacts;
    plaza_find_contacts(scope, &(plaza_convex){.center = dvec_from(pose_point(place, start))},
                        within * fabsf(place->scale), &contacts);
    for (uint32_t i = 0; i < PLAZA_MIN(contacts.count, PLANES_PER_PARTICLE); i++) {
        const plaza_hit *hit = &contacts.list[i];
        plaza_vec3 normal = pose_undo_direction(place, hit->normal);
        float now = vec3_dot(normal, pose_undo(place, hit->point)) + radius;
        float then = plaza_is_travelling(self) ? vec3_dot(normal, point_then(scenery, self, hit)) + radius : now;
        float depth = fmaxf(then - vec3_dot(normal, start), 0);
        self->planes[self->frame.plane_count++] =
            (world_plane){particle, normal, then - depth, now - fmaxf(depth - UNTANGLING_SPEED * seconds, 0)};
    }
}

void plaza_scenery_find_planes(const plaza_scenery *scenery, plaza_character *self, rig_span bundles, float behind) {
    const plaza_rig *rig = self->rig;
    const plaza_scope scope = {.world = scenery->world, .filter.time_us = scenery->time_us};
    float seconds = self->frame.settles ? 0.1F : self->frame.seconds;
    self->frame.plane_count = 0;
    FOR_SPAN(row, plaza_rig_rows_of(rig, bundles)) {
        for (uint32_t particle = row * ROW_LANES; particle < (row + 1) * ROW_LANES; particle++) {
            if (rig->particles.at[particle].inverse_mass == 0 ||
                plaza_factor_of(self, particle, PLAZA_CUE_WORLD) == 0) {
                continue;
            }
            plaza_vec3 start = vec3_add_scaled(VEC_OF(self->motion, position, particle),
                                               VEC_OF(self->motion, velocity, particle), behind);
            find_for_particle(&scope, scenery, self, particle, start, seconds);
        }
    }
}

void plaza_scenery_press(plaza_character *self, const plaza_step *step) {
    for (const world_plane *plane = self->planes; plane < self->planes + self->frame.plane_count; plane++) {
        float offset = self->frame.settles ? plane->now : plane->then + (plane->now - plane->then) * step->moment;
        plaza_press(self, step, plane->particle, plane->particle, 0, plane->normal, offset);
    }
}
