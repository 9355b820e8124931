#include "sim/secondary/cloth.h"

/* In m/s. A link between rods that is drawn tight round a limb must give, and not jerk its ends through the limb in one
 * substep. */
#define LINK_SPEED 3.0F

/* Strain limiting goes on while any rigid edge is too long by more than the limit and the tolerance. */
#define STRAIN_LIMIT 0.02F
#define STRAIN_TOLERANCE 0.001F
#define OVER_RELAXATION 1.3F

/* The first passes are biased, and draw a sheet in toward its pins quickly. They leave the stretch where cloth hangs
 * between two pins, and the other passes spread that out. */
enum { STRAIN_PASSES = 12, BIASED_PASSES = 4 };

/* The way to a far pin is only an estimate where a mesh is curved, and must not change how it drapes at rest. */
#define FAR_SLACK 1.005F

#define TIGHTENING_STRAIN 0.05F
enum { TIGHTENING_PASSES = 4 };

static const rig_strand *sheet_of(const plaza_rig *rig, uint32_t bundle) {
    return &rig->strands.at[rig->bundles.at[bundle].lanes[0].strand];
}

static float sheet_factor(const plaza_character *self, uint32_t bundle, uint32_t kind) {
    return self->bundles[bundle].factors[kind].lane[0];
}

/* ---- Self-collision */

static void pair_with_later(plaza_character *self, const rig_strand *sheet, uint32_t point, uint32_t limit) {
    const rig_particle *particles = &self->rig->particles.at[sheet->particle];
    const plaza_grid *grid = &self->grid;
    plaza_grid_run runs[PLAZA_GRID_RUNS];
    for (uint32_t run = plaza_grid_near(grid, grid->points[point], runs); run--;) {
        for (uint32_t place = runs[run].first; place < runs[run].end && self->frame.neighbour_count < limit; place++) {
            uint32_t other = grid->items[place];
            plaza_vec3 apart = vec3_sub(grid->points[other], grid->points[point]);
            if (other <= point || vec3_dot(apart, apart) > grid->reach * grid->reach) continue;
            /* Vertices that are near at rest may come somewhat nearer still, or they would fight their links. */
            float least =
                fminf(sheet->is.self_distance, 0.7F * vec3_distance(particles[point].rest, particles[other].rest));
            self->neighbours[self->frame.neighbour_count++] =
                (neighbour_pair){sheet->particle + point, sheet->particle + other, least};
        }
    }
}

void plaza_cloth_find_neighbours(plaza_character *self) {
    self->frame.neighbour_count = 0;
    FOR_SPAN(bundle, self->rig->sheets) {
        const rig_strand *sheet = sheet_of(self->rig, bundle);
        const uint32_t count = sheet->point_count,
                       limit = self->frame.neighbour_count + NEIGHBOURS_PER_PARTICLE * count;
        if (sheet->is.self_distance == 0) continue;
        for (uint32_t i = 0; i < count; i++) self->grid.points[i] = VEC_OF(self->work, goal, sheet->particle + i);
        plaza_grid_build(&self->grid, count, 2 * sheet->is.self_distance);
        for (uint32_t i = 0; i < count; i++) pair_with_later(self, sheet, i, limit);
    }
}

/* ---- Constraints */

/* XPBD's update for a distance. The compliances are divided by the square of the step. The distance changes by at most
 * `reach`. Returns the impulse that would pull without that limit. */
static inline float hold(plaza_character *self, uint32_t a, uint32_t b, float length, float stretch, float squeeze,
                         float reach) {
    const rig_particle *particles = self->rig->particles.at;
    plaza_vec3 from = VEC_OF(self->work, goal, a), to = VEC_OF(self->work, goal, b), way = vec3_sub(to, from);
    float distance = vec3_length(way), yield = particles[a].inverse_mass + particles[b].inverse_mass;
    if (distance < 1e-9F || yield == 0) return 0;
    float impulse = (distance - length) / (yield + (distance > length ? stretch : squeeze));
    float share = plaza_clampf(impulse * yield, -reach, reach) / (yield * distance);
    SET_VEC_OF(self->work, goal, a, vec3_add_scaled(from, way, share * particles[a].inverse_mass));
    SET_VEC_OF(self->work, goal, b, vec3_add_scaled(to, way, -share * particles[b].inverse_mass));
    return impulse;
}

static float size_of(const plaza_character *self, uint32_t strand, uint32_t particle) {
    return self->bundles[self->rig->strands.at[strand].bundle].size.lane[particle % ROW_LANES];
}

static void hold_links(plaza_character *self, const plaza_step *step) {
    const plaza_rig *rig = self->rig;
    const float per_squared = 1 / (step->seconds * step->seconds);
    for (uint32_t i = 0; i < rig->links.count; i++) {
        const rig_link *link = &rig->links.at[i];
        if (self->broken[i]) continue;
        uint32_t a = link->particles[0];
        float softness =
            self->cued ? per_squared / (plaza_factor_of(self, a, PLAZA_CUE_STIFFNESS) + 1e-6F) : per_squared;
        float impulse = hold(self, a, link->particles[1], link->length * size_of(self, link->ends.strands[0], a),
                             link->stretch_compliance * softness, link->squeeze_compliance * softness,
                             i < rig->sheet_link ? LINK_SPEED * step->seconds : INFINITY);
        if (link->tie.strength > 0 && !self->frame.settles && impulse * per_squared > link->tie.strength) {
            self->broken[i] = 1;
        }
    }
}

/* Neighbours take on each other's velocity. Without that, small wrinkles would ring and the cloth would flap
 * at random. */
static void damp_sheets(plaza_character *self, const plaza_step *step) {
    const plaza_rig *rig = self->rig;

    for (uint32_t i = rig->sheet_link; i < rig->links.count; i++) {
        const rig_link *link = &rig->links.at[i];
        if (self->broken[i] || !link->is_edge) continue;
        uint32_t a = link->particles[0], b = link->particles[1];
        float share = fminf(rig->strands.at[link->ends.strands[0]].is.viscosity * step->seconds, 0.5F);
        float yield_a = rig->particles.at[a].inverse_mass, yield_b = rig->particles.at[b].inverse_mass;
        plaza_vec3 from = VEC_OF(self->work, goal, a), to = VEC_OF(self->work, goal, b);
        plaza_vec3 slip = vec3_sub(vec3_sub(to, from),
                                   vec3_sub(VEC_OF(self->motion, position, b), VEC_OF(self->motion, position, a)));
        slip = vec3_scale(slip, share / (yield_a + yield_b + 1e-20F));
        SET_VEC_OF(self->work, goal, a, vec3_add_scaled(from, slip, yield_a));
        SET_VEC_OF(self->work, goal, b, vec3_add_scaled(to, slip, -yield_b));
    }
}

static inline plaza_vec3 within(plaza_vec3 point, plaza_vec3 center, float radius) {
    plaza_vec3 offset = vec3_sub(point, center);
    return vec3_dot(offset, offset) > radius * radius ? vec3_add(center, vec3_limit(offset, radius)) : point;
}

static inline void keep_within(plaza_character *self, uint32_t particle, plaza_vec3 center, float radius) {
    SET_VEC_OF(self->work, goal, particle, within(VEC_OF(self->work, goal, particle), center, radius));
}

/* How much further apart the skin has drawn two pins than the cloth between them reaches. A tether gives by as much. */
static inline float excess_of(plaza_vec3 pin, plaza_vec3 far_pin, float span) {
    plaza_vec3 way = vec3_sub(far_pin, pin);
    return vec3_dot(way, way) > span * span ? vec3_length(way) - span : 0;
}

static void limit_sheets(plaza_character *self, float moment) {
    const plaza_rig *rig = self->rig;
    FOR_SPAN(bundle, rig->sheets) {
        const rig_strand *sheet = sheet_of(rig, bundle);
        float freedom = sheet_factor(self, bundle, PLAZA_CUE_MAX_DISTANCE);
        plaza_vec3 far_pins[FAR_PINS];
        for (uint32_t k = 0; k < sheet->far_pin_count; k++) {
            far_pins[k] = plaza_skin_at(self, sheet->first + sheet->far_pins[k], moment);
        }
        for (uint32_t i = 0; i < sheet->point_count; i++) {
            const rig_particle *particle = &rig->particles.at[sheet->particle + i];
            if (particle->inverse_mass > 0 && particle->tether != NONE) {
                plaza_vec3 pin = plaza_skin_at(self, sheet->first + particle->tether - sheet->particle, moment);
                const float *spans = rig->particles.at[particle->tether].far_lengths;
                for (uint32_t k = 0; k < sheet->far_pin_count; k++) {
                    keep_within(self, sheet->particle + i, far_pins[k],
                                particle->far_lengths[k] * FAR_SLACK + excess_of(pin, far_pins[k], spans[k]));
                }
                keep_within(self, sheet->particle + i, pin, particle->tether_length);
            }
            keep_within(self, sheet->particle + i, plaza_skin_at(self, sheet->first + i, moment),
                        rig->vertices.at[sheet->first + i].max_distance * freedom);
        }
    }
}

static float greatest_strain(const plaza_character *self, const rig_strand *sheet) {
    float most = 0;
    FOR_SPAN(i, sheet->rigid_edges) {
        const rig_rigid_edge *edge = &self->rig->rigid_edges.at[i];
        plaza_vec3 way = vec3_sub(VEC_OF(self->work, goal, edge->outer), VEC_OF(self->work, goal, edge->inner));
        float squared = vec3_dot(way, way) * edge->inverse_squared;
        most = PLAZA_MAX(most, squared);
    }
    return sqrtf(most) - 1;
}

/* One pass over the links is too little for a fine sheet under load, whose edges would grow until a limb slipped
 * between them. These passes go by the masses alone, so unlike strain limiting they may feed the motion. */
static void tighten_sheets(plaza_character *self) {
    FOR_SPAN(bundle, self->rig->sheets) {
        const rig_strand *sheet = sheet_of(self->rig, bundle);
        for (int pass = 0; pass < TIGHTENING_PASSES && greatest_strain(self, sheet) > TIGHTENING_STRAIN; pass++) {
            FOR_SPAN(i, sheet->rigid_edges) {
                const rig_rigid_edge *edge = &self->rig->rigid_edges.at[i];
                hold(self, edge->inner, edge->outer, edge->length, 0, INFINITY, INFINITY);
            }
        }
    }
}

void plaza_cloth_constrain(plaza_character *self, const plaza_step *step) {
    limit_sheets(self, step->moment);
    damp_sheets(self, step);
    hold_links(self, step);
    tighten_sheets(self);
    for (const neighbour_pair *pair = self->neighbours; pair < self->neighbours + self->frame.neighbour_count; pair++) {
        plaza_vec3 way = vec3_sub(VEC_OF(self->work, goal, pair->a), VEC_OF(self->work, goal, pair->b));
        if (vec3_dot(way, way) < pair->distance * pair->distance) {
            hold(self, pair->a, pair->b, pair->distance, 0, 0, INFINITY);
        }
    }
    limit_sheets(self, step->moment);
}

/* ---- Strain limiting */

/* Moves a vertex's goal as near to `goal` as its painted distance and its contact plane allow. */
static inline void slide(plaza_character *self, const rig_strand *sheet, uint32_t particle, plaza_vec3 goal) {
    const uint32_t vertex = sheet->first + particle - sheet->particle;
    const float freedom = sheet_factor(self, sheet->bundle, PLAZA_CUE_MAX_DISTANCE);
    goal = within(goal, self->skin[vertex], self->rig->vertices.at[vertex].max_distance * freedom);
    plaza_vec3 normal = VEC_OF(self->work, contact_normal, particle);
    float gap = vec3_dot(normal, goal) - FLOAT_OF(self->work, contact_offset, particle);
    SET_VEC_OF(self->work, goal, particle, gap < 0 ? vec3_add_scaled(goal, normal, -gap) : goal);
}

/* One pass from the pins outward, over the edges that have more than `strain`. A biased pass is close to
 * follow-the-leader. */
static void shorten_edges(plaza_character *self, const rig_strand *sheet, float strain, bool biased) {
    FOR_SPAN(i, sheet->rigid_edges) {
        const rig_rigid_edge *edge = &self->rig->rigid_edges.at[i];
        plaza_vec3 from = VEC_OF(self->work, goal, edge->inner), to = VEC_OF(self->work, goal, edge->outer);
        plaza_vec3 way = vec3_sub(to, from);
        float squared = vec3_dot(way, way), most = edge->length * (1 + strain);
        if (squared <= most * most) continue;
        float excess = OVER_RELAXATION * (1 - most / sqrtf(squared)), share = biased ? edge->biased_share : edge->share;
        if (share > 0) slide(self, sheet, edge->inner, vec3_add_scaled(from, way, excess * share));
        if (share < 1) slide(self, sheet, edge->outer, vec3_add_scaled(to, way, excess * (share - 1)));
    }
}

/* Returns whether it made any pass. Each aims as far below the limit as the worst edge is above it. That converges
 * faster than aiming at the limit, and does not jerk a sheet that is only just over it. */
static bool limit_strain_of(plaza_character *self, const rig_strand *sheet) {
    for (int pass = 0; pass < STRAIN_PASSES; pass++) {
        float excess = greatest_strain(self, sheet) - STRAIN_LIMIT;
        if (excess <= STRAIN_TOLERANCE) return pass > 0;
        shorten_edges(self, sheet, fmaxf(STRAIN_LIMIT - excess, 0), pass < BIASED_PASSES);
    }
    return true;
}

bool plaza_cloth_limit_strain(plaza_character *self) {
    const plaza_rig *rig = self->rig;
    bool moved = false;
    FOR_SPAN(bundle, rig->sheets) {
        /* A sheet that is blended toward the skin may stretch as the skin does. */
        if (sheet_factor(self, bundle, PLAZA_CUE_WEIGHT) >= 1) moved |= limit_strain_of(self, sheet_of(rig, bundle));
    }
    /* The plane where a vertex used to touch a round collider would keep it from sliding on round. */
    for (uint32_t particle = rig->sheet_row * ROW_LANES; moved && particle < rig->particles.count; particle++) {
        SET_VEC_OF(self->work, contact_normal, particle, vec3(0, 0, 0));
        FLOAT_OF(self->work, contact_offset, particle) = -1;
        FLOAT_OF(self->work, contact_gap, particle) = INFINITY;
    }
    return moved;
}

/* ---- Results */

void plaza_cloth_blend(plaza_character *self) {
    FOR_SPAN(bundle, self->rig->sheets) {
        const rig_strand *sheet = sheet_of(self->rig, bundle);
        for (uint32_t i = 0; i < sheet->point_count; i++) {
            uint32_t particle = sheet->particle + i;
            float weight =
                self->rig->particles.at[particle].inverse_mass > 0 ? sheet_factor(self, bundle, PLAZA_CUE_WEIGHT) : 0;
            SET_VEC_OF(self->work, goal, particle,
                       vec3_lerp(self->skin[sheet->first + i], VEC_OF(self->work, goal, particle), weight));
        }
    }
}

void plaza_cloth_conclude(plaza_character *self, const plaza_step *step) {
    const plaza_rig *rig = self->rig;
    FOR_SPAN(bundle, rig->sheets) {
        const rig_strand *sheet = sheet_of(rig, bundle);
        for (uint32_t i = 0; i < sheet->point_count; i++) {
            uint32_t particle = sheet->particle + i;
            plaza_vec3 goal = VEC_OF(self->work, goal, particle);
            self->offsets[particle - rig->sheet_row * ROW_LANES].shown = vec3_sub(goal, self->skin[sheet->first + i]);
            if (!step->commits) continue;
            plaza_vec3 velocity = VEC_OF(self->motion, velocity, particle),
                       moved = vec3_sub(goal, VEC_OF(self->motion, position, particle));
            plaza_vec3 change = vec3_sub(vec3_scale(moved, 1 / step->seconds), velocity);
            SET_VEC_OF(self->motion, velocity, particle,
                       vec3_add(velocity, vec3_limit(change, GREATEST_ACCELERATION * step->seconds)));
            SET_VEC_OF(self->motion, position, particle, goal);
        }
    }
}
