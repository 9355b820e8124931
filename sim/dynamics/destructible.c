/* Wearing bonds down, and parting what no longer holds together. */
#include "sim/dynamics/destructible.h"

#include <string.h>

#include "sim/dynamics/body.h"
#include "sim/dynamics/bulk.h"
#include "sim/dynamics/events.h"
#include "sim/dynamics/joints.h"

void plaza_destructible_free(plaza_dynamics *dynamics, plaza_destructible *self) {
    plaza_fracture_release(self->fracture);
    plaza_free(&dynamics->allocator, self->block);
    plaza_free(&dynamics->allocator, self);
}

static uint16_t index_of(const plaza_dynamics *dynamics, const plaza_body *piece) {
    uint16_t index = 0;
    while (piece->destructible->bodies[index] != plaza_body_number(dynamics, piece)) index++;
    return index;
}

bool plaza_destructible_has_chunks(const plaza_dynamics *dynamics, const plaza_body *piece) {
    uint32_t count = piece->destructible->fracture->chunk_count;
    return plaza_bit_next(dynamics->tree.proxies[plaza_body_number(dynamics, piece)].children, 0, count) < count;
}

static bool is_leaf(const plaza_destructible *self, uint32_t chunk) {
    return self->fracture->chunks[chunk].is.child_count == 0;
}

bool plaza_destructible_wear(plaza_dynamics *dynamics, const plaza_body *piece, plaza_vec3 point, float impulse) {
    plaza_destructible *self = piece->destructible;
    const plaza_destructible_def *def = &self->def;
    plaza_vec3 local = plaza_transform_undo(&piece->slot->collider.transform, point);
    uint16_t index = index_of(dynamics, piece);
    bool has_broken = false;
    for (uint32_t i = 0; i < self->fracture->bond_count; i++) {
        const plaza_bond *bond = &self->fracture->bonds[i];
        if (self->strengths[i] <= 0 || self->owners[bond->chunks[0]] != index) continue;
        float beyond = vec3_distance(local, bond->center) - bond->radius - def->inner_radius;
        float share = beyond <= 0 ? 1 : 1 - beyond / fmaxf(def->outer_radius - def->inner_radius, beyond);
        self->strengths[i] -= share * impulse / def->hardness;
        has_broken |= self->strengths[i] <= 0;
    }
    return has_broken;
}

/* ---- The support graph */

static uint16_t cluster_of(plaza_cluster *clusters, uint16_t leaf) {
    while (clusters[leaf].parent != leaf) leaf = clusters[leaf].parent = clusters[clusters[leaf].parent].parent;
    return leaf;
}

/* Only the first leaf of each of the piece's clusters is left with a volume. */
static void find_clusters(plaza_destructible *self, uint16_t piece) {
    const plaza_fracture *fracture = self->fracture;
    plaza_cluster *clusters = self->clusters;
    for (uint32_t i = 0; i < fracture->chunk_count; i++) {
        bool is_own = is_leaf(self, i) && self->owners[i] == piece;
        clusters[i] = (plaza_cluster){(uint16_t)i, is_own && piece == 0 && self->is_anchor[i],
                                      is_own ? fracture->chunks[i].is.volume : 0};
    }
    for (uint32_t i = 0; i < fracture->bond_count; i++) {
        const uint16_t *ends = fracture->bonds[i].chunks;
        if (self->strengths[i] <= 0 || self->owners[ends[0]] != piece) continue;
        uint16_t a = cluster_of(clusters, ends[0]), b = cluster_of(clusters, ends[1]);
        if (a == b) continue;
        plaza_cluster *first = &clusters[PLAZA_MIN(a, b)], *other = &clusters[PLAZA_MAX(a, b)];
        first->is_anchored |= other->is_anchored;
        first->volume += other->volume;
        *other = (plaza_cluster){.parent = first->parent};
    }
}

/* The largest cluster that has no anchor and has not been taken yet, or PLAZA_NO_PIECE. It counts as taken. */
static uint16_t take_largest(plaza_destructible *self, float *volume) {
    uint16_t largest = PLAZA_NO_PIECE;
    *volume = 0;
    for (uint32_t i = 0; i < self->fracture->chunk_count; i++) {
        if (self->clusters[i].is_anchored || self->clusters[i].volume <= *volume) continue;
        largest = (uint16_t)i;
        *volume = self->clusters[i].volume;
    }
    if (largest != PLAZA_NO_PIECE) self->clusters[largest].volume = 0;
    return largest;
}

/* ---- Pieces */

/* A piece is made of the largest chunks that it has all of. */
static void choose_chunks(plaza_destructible *self) {
    const plaza_fracture *fracture = self->fracture;
    size_t words = plaza_bit_words(fracture->chunk_count);
    memset(self->shown, 0, self->piece_count * words * sizeof *self->shown);
    for (uint32_t i = fracture->chunk_count; i-- > 0;) {
        const plaza_chunk *chunk = &fracture->chunks[i].is;
        if (chunk->child_count) self->owners[i] = self->owners[chunk->first_child];
        for (uint32_t child = 1; child < chunk->child_count; child++) {
            if (self->owners[chunk->first_child + child] != self->owners[i]) self->owners[i] = PLAZA_NO_PIECE;
        }
    }
    for (uint32_t i = 0; i < fracture->chunk_count; i++) {
        uint16_t owner = self->owners[i];
        if (owner != PLAZA_NO_PIECE && (i == 0 || self->owners[fracture->chunks[i].is.parent] != owner)) {
            plaza_bit_set(self->shown + owner * words, i);
        }
    }
}

/* Gives a body the bulk of its present chunks, and the motion that they had as parts of `whole`. Returns false if they
 * are too slight to be a body. */
static bool reshape(plaza_dynamics *dynamics, plaza_body *body, const plaza_body_motion *whole) {
    plaza_slot at_origin = *body->slot;
    at_origin.collider.transform = transform_identity();
    plaza_bulk bulk;
    const plaza_body_def def = {.type = body->type, .density = body->density};
    if (!plaza_destructible_has_chunks(dynamics, body) ||
        plaza_weigh(dynamics->world, &at_origin, &def, &bulk, NULL) != PLAZA_OK) {
        return false;
    }
    plaza_vec3 arm = quat_rotate(whole->rotation, vec3_sub(bulk.center, whole->bulk.center));
    body->now.bulk = bulk;
    body->now.center = whole->center;
    body->now.remainder = whole->remainder;
    plaza_body_shift(&body->now, arm);
    body->now.rotation = whole->rotation;
    body->now.moved = INFINITY;
    plaza_body_give_velocity(dynamics, body, vec3_add(whole->velocity, vec3_cross(whole->spin, arm)), whole->spin);
    return true;
}

static uint32_t nearest_leaf(const plaza_destructible *self, plaza_vec3 point) {
    uint32_t nearest = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < self->fracture->chunk_count; i++) {
        float distance = is_leaf(self, i) ? vec3_distance(self->fracture->chunks[i].is.centroid, point) : INFINITY;
        nearest = distance < least ? i : nearest;
        least = PLAZA_MIN(distance, least);
    }
    return nearest;
}

/* Breaks the joints of a piece that no longer has the chunk at their anchor. */
static void break_loose_joints(plaza_dynamics *dynamics, const plaza_body *piece) {
    FOR_EACH_JOINT_END(end, dynamics, piece) {
        plaza_joint_link *joint = plaza_joint_of_end(dynamics, end);
        uint32_t leaf = nearest_leaf(piece->destructible, joint->anchors[(end - 1) % 2]);
        if (!joint->is_broken && piece->destructible->owners[leaf] != index_of(dynamics, piece)) {
            plaza_joint_break(dynamics, joint);
        }
    }
}

static void clear_piece(plaza_destructible *self, uint16_t piece) {
    for (uint32_t i = 0; i < self->fracture->chunk_count; i++) {
        if (self->owners[i] == piece) self->owners[i] = PLAZA_NO_PIECE;
    }
}

/* A piece that is free, or else the smallest if it is smaller than `volume`, or else PLAZA_NO_PIECE. */
static uint16_t make_room(plaza_dynamics *dynamics, plaza_destructible *self, const plaza_body *parted, float volume) {
    plaza_body *smallest = NULL;
    for (uint32_t i = 1; i < self->piece_count; i++) {
        plaza_body *body = &dynamics->bodies[self->bodies[i]];
        if (body == parted) continue;
        if (!plaza_body_is_enabled(body)) return (uint16_t)i;
        if (!smallest || body->now.bulk.inverse_mass > smallest->now.bulk.inverse_mass) smallest = body;
    }
    if (!smallest || smallest->now.bulk.inverse_mass * volume * smallest->density <= 1) return PLAZA_NO_PIECE;
    const plaza_body *first = &dynamics->bodies[self->bodies[0]];
    plaza_report(dynamics, PLAZA_DEBRIS_DROPPED, smallest, first->id, first->user);
    plaza_body_enable(dynamics, smallest, false);
    return index_of(dynamics, smallest);
}

static void break_off(plaza_dynamics *dynamics, plaza_body *parted, uint16_t cluster, float volume) {
    plaza_destructible *self = parted->destructible;
    const plaza_body *first = &dynamics->bodies[self->bodies[0]];
    uint16_t piece = make_room(dynamics, self, parted, volume);
    plaza_body *body = piece == PLAZA_NO_PIECE ? NULL : &dynamics->bodies[self->bodies[piece]];
    clear_piece(self, piece);
    if (body) break_loose_joints(dynamics, body);
    for (uint32_t i = cluster; i < self->fracture->chunk_count; i++) {
        if (cluster_of(self->clusters, (uint16_t)i) == cluster) self->owners[i] = piece;
    }
    choose_chunks(self);
    if (body && reshape(dynamics, body, &parted->now)) {
        body->slot->teleports++;
        plaza_body_enable(dynamics, body, true);
        plaza_report(dynamics, PLAZA_PIECE_BROKE_OFF, body, first->id, first->user);
        return;
    }
    clear_piece(self, piece);
    plaza_body_event *event = plaza_report(dynamics, PLAZA_DEBRIS_DROPPED, NULL, first->id, first->user);
    event->point = transform_point(&parted->slot->collider.transform, self->fracture->chunks[cluster].is.centroid);
}

/* A static piece keeps what is anchored, and a dynamic one its largest cluster. */
void plaza_destructible_part(plaza_dynamics *dynamics, plaza_body *piece) {
    plaza_destructible *self = piece->destructible;
    bool has_parted = false;
    float volume;
    find_clusters(self, index_of(dynamics, piece));
    if (piece->type == PLAZA_BODY_DYNAMIC) take_largest(self, &volume);
    for (uint16_t cluster; (cluster = take_largest(self, &volume)) != PLAZA_NO_PIECE; has_parted = true) {
        break_off(dynamics, piece, cluster, volume);
    }
    if (!has_parted) return;
    choose_chunks(self);
    break_loose_joints(dynamics, piece);
    const plaza_body_motion whole = piece->now;
    plaza_body_enable(dynamics, piece, reshape(dynamics, piece, &whole));
}

/* ---- Hits */

static void give_back(plaza_dynamics *dynamics, plaza_body *body, plaza_vec3 impulse, plaza_vec3 point) {
    if (!body || body->type != PLAZA_BODY_DYNAMIC || !plaza_body_is_enabled(body)) return;
    plaza_body_kick(dynamics, body, impulse, point);
    plaza_body_stir(dynamics, body);
}

/* The solver has stopped the two as if nothing gave way. They get back what breaking did not use up, and so meet again
 * in the next step, with the pieces loose. */
static void take_hit(plaza_dynamics *dynamics, const plaza_body_event *hit) {
    plaza_body *bodies[2] = {plaza_body_find(dynamics, hit->body), plaza_body_find(dynamics, hit->other)};
    bool breaks[2] = {false, false};
    float spent = 0;
    for (int side = 0; side < 2; side++) {
        const plaza_body *body = bodies[side];
        if (!body || !body->destructible || !plaza_body_is_enabled(body)) continue;
        breaks[side] = plaza_destructible_wear(dynamics, body, hit->point, hit->impulse);
        if (breaks[side]) spent += body->destructible->def.strength * body->destructible->def.hardness;
    }
    if (spent == 0) return;
    plaza_vec3 unspent = vec3_scale(hit->normal, fmaxf(hit->impulse - spent, 0));
    give_back(dynamics, bodies[0], vec3_scale(unspent, -1), hit->point);
    give_back(dynamics, bodies[1], unspent, hit->point);
    for (int side = 0; side < 2; side++) {
        if (breaks[side] && plaza_body_is_enabled(bodies[side])) plaza_destructible_part(dynamics, bodies[side]);
    }
}

void plaza_destructibles_take_hits(plaza_dynamics *dynamics, uint32_t first_event) {
    for (uint32_t i = first_event, end = dynamics->event_count; i < end; i++) {
        if (dynamics->events[i].kind == PLAZA_CONTACT_HIT) take_hit(dynamics, &dynamics->events[i]);
    }
}
