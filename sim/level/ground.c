/* A flood fill over a grid. The fill starts only under the open sky, since a mesh has no inside and the bottom of a
 * closed one would pass for a floor. From there it goes on under roofs and bridges. */
#include "sim/level/ground.h"

#include <plaza/query.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/park/clearance.h"

enum { MOST_COLUMNS = 12000, STOREYS = 4, MOST_STRIDES = 12, SIDES = 4 };

#define LEAST_CELL 0.5F
#define LEAST_AREA 10.0F /* In square metres. A smaller area is the top of a prop. */

typedef struct tile {
    plaza_vec3 at;
    uint32_t column, links;
} tile;

typedef struct column {
    float top; /* Of the highest surface. */
    uint32_t count, tiles[STOREYS];
} column;

typedef struct grid {
    const plaza_park *park;
    plaza_aabb bounds;
    uint32_t width, depth;
    plaza_vec3 cell;
    column *columns;
    tile *tiles; /* In the order in which they are reached, so the tiles of each connected ground are together. */
    uint32_t tile_count;
} grid;

static const plaza_filter fixed = {.flags = PLAZA_SKIP_KINEMATIC};

static plaza_vec3 place_of(const grid *self, uint32_t index, float height) {
    uint32_t x = index % self->width, z = index / self->width;
    return vec3(self->bounds.min.x + ((float)x + 0.5F) * self->cell.x, height,
                self->bounds.min.z + ((float)z + 0.5F) * self->cell.z);
}

/* Lowers the point by at most `distance` onto a surface or the bottom. Returns whether that surface can be walked
 * on. */
static bool drop(const grid *self, plaza_vec3 *point, float distance) {
    plaza_probe ray = plaza_probe_point(*point);
    plaza_hit hit;
    float to_bottom = point->y - self->bounds.min.y;
    if (plaza_world_cast(self->park->world, &ray, vec3(0, -fminf(distance, to_bottom + 0.01F), 0), &fixed, &hit)) {
        point->y = hit.point.y;
        return hit.normal.y >= self->park->walker.least_up;
    }
    point->y = self->bounds.min.y;
    return to_bottom <= distance;
}

static bool is_on_bottom(const grid *self, plaza_vec3 at) {
    plaza_probe ray = plaza_probe_point(vec3(at.x, at.y + 0.01F, at.z));
    return at.y <= self->bounds.min.y && !plaza_world_cast_any(self->park->world, &ray, vec3(0, -0.02F, 0), &fixed);
}

static bool is_under_sky(const grid *self, const tile *one) {
    return one->at.y >= self->columns[one->column].top - 0.01F;
}

/* Follows the ground to below or above `to`, and sets the height of `to`. */
static bool walk(const grid *self, plaza_vec3 from, plaza_vec3 *to) {
    const plaza_walker *walker = &self->park->walker;
    plaza_vec3 way = vec3_flat(vec3_sub(*to, from));
    float strides = plaza_clampf(ceilf(vec3_length(way) / walker->radius), 1, MOST_STRIDES);
    plaza_vec3 stride = vec3_scale(way, 1 / strides);
    float rise = fmaxf(walker->step_height, vec3_length(stride) * plaza_walker_gradient(walker)) + 0.01F;
    for (int i = 0; i < (int)strides; i++) {
        plaza_vec3 knee = vec3(from.x, from.y + rise, from.z);
        plaza_probe ray = plaza_probe_point(knee);
        from = vec3_add(knee, stride);
        if (plaza_world_cast_any(self->park->world, &ray, stride, &fixed) || !drop(self, &from, 2 * rise)) return false;
    }
    to->y = from.y;
    return true;
}

static bool has_tile_at(const grid *self, uint32_t index, float height, float tolerance) {
    const column *place = &self->columns[index];
    for (uint32_t i = 0; i < place->count; i++) {
        if (fabsf(self->tiles[place->tiles[i]].at.y - height) <= tolerance) return true;
    }
    return false;
}

/* Returns whether there is a tile there afterwards. */
static bool reach(grid *self, uint32_t index, float height) {
    column *place = &self->columns[index];
    const plaza_walker *walker = &self->park->walker;
    tile next = {place_of(self, index, height), index, 0};
    if (has_tile_at(self, index, height, walker->height / 2)) return true;
    if (place->count == STOREYS || (!is_under_sky(self, &next) && is_on_bottom(self, next.at)) ||
        !plaza_park_has_room(self->park, vec3(next.at.x, height + walker->radius / 2, next.at.z))) {
        return false;
    }
    place->tiles[place->count++] = self->tile_count;
    self->tiles[self->tile_count++] = next;
    return true;
}

static void flood(grid *self, uint32_t first) {
    for (tile *at = self->tiles + first; at < self->tiles + self->tile_count; at++) {
        uint32_t x = at->column % self->width, z = at->column / self->width;
        const bool exists[SIDES] = {x > 0, x + 1 < self->width, z > 0, z + 1 < self->depth};
        const uint32_t sides[SIDES] = {at->column - 1, at->column + 1, at->column - self->width,
                                       at->column + self->width};
        for (int side = 0; side < SIDES; side++) {
            plaza_vec3 to = place_of(self, sides[side], 0);
            at->links += exists[side] && (has_tile_at(self, sides[side], at->at.y, self->park->walker.step_height) ||
                                          (walk(self, at->at, &to) && reach(self, sides[side], to.y)));
        }
    }
}

/* Whether the point is high up on a solid that stands on the bottom. */
static bool is_roof(const grid *self, plaza_vec3 at) {
    const plaza_park *park = self->park;
    plaza_probe ray = plaza_probe_point(vec3(at.x, at.y + park->walker.radius, at.z));
    plaza_hit hit;
    if (!plaza_world_cast(park->world, &ray, vec3(0, -park->walker.height, 0), &fixed, &hit)) return false;
    const plaza_park_fixture *below = &park->fixtures[plaza_world_find(park->world, hit.collider)->collider.user];
    return at.y - self->bounds.min.y > park->walker.height &&
           below->reach.min.y - self->bounds.min.y <= park->walker.step_height;
}

/* Returns false if no tile has room to stand. */
static bool find_middle(const grid *self, uint32_t first, plaza_vec3 *middle) {
    const tile *begin = self->tiles + first, *end = self->tiles + self->tile_count;
    plaza_vec3 centre = {0};
    for (const tile *at = begin; at < end; at++) centre = vec3_add_scaled(centre, at->at, 1 / (float)(end - begin));
    float least = INFINITY, far = vec3_length(aabb_size(self->bounds)), lift = self->park->walker.radius;
    for (const tile *at = begin; at < end; at++) {
        uint32_t flaws = SIDES - at->links + !is_under_sky(self, at) + is_on_bottom(self, at->at);
        float cost = vec3_distance(at->at, centre) + far * (float)flaws;
        plaza_vec3 feet = vec3(at->at.x, at->at.y + lift, at->at.z);
        if (cost >= least || !plaza_park_find_ground(self->park, &feet, 2 * lift)) continue;
        least = cost;
        *middle = feet;
    }
    return least < INFINITY;
}

static void search(grid *self, plaza_ground *ground) {
    const float sky = self->park->info.max.y, height = sky - self->bounds.min.y;
    uint32_t count = self->width * self->depth;
    for (uint32_t i = 0; i < count; i++) {
        plaza_vec3 top = place_of(self, i, sky);
        drop(self, &top, height);
        self->columns[i].top = top.y;
    }
    /* The ground with the most of the level's own surface, and the ground with the most area in all. */
    plaza_ground solid = *ground, largest = *ground;
    uint32_t most_solid_tiles = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = self->tile_count, solid_tiles = 0;
        plaza_vec3 top = place_of(self, i, self->columns[i].top + 0.01F);
        if (!drop(self, &top, 0.02F) || !reach(self, i, top.y)) continue;
        flood(self, first);
        for (uint32_t k = first; k < self->tile_count; k++) solid_tiles += !is_on_bottom(self, self->tiles[k].at);
        plaza_ground found = {.area = (float)(self->tile_count - first) * self->cell.x * self->cell.z};
        if ((solid_tiles <= most_solid_tiles && found.area <= largest.area) ||
            !find_middle(self, first, &found.middle)) {
            continue;
        }
        if (solid_tiles > most_solid_tiles) solid = found;
        if (found.area > largest.area) largest = found;
        most_solid_tiles = PLAZA_MAX(most_solid_tiles, solid_tiles);
    }
    /* The boundary's bottom is ground too, but there is nothing to see there, unless buildings stand on it. */
    bool has_only_buildings = largest.area > solid.area && is_roof(self, solid.middle);
    *ground = solid.area < LEAST_AREA || has_only_buildings ? largest : solid;
}

plaza_status plaza_find_largest_ground(const plaza_park *park, plaza_ground *ground, plaza_error *error) {
    grid self = {park, .bounds = park->walker.bounds};
    plaza_vec3 size = vec3_abs(aabb_size(self.bounds)), centre = aabb_center(self.bounds);
    float side = fmaxf(sqrtf(size.x * size.z / MOST_COLUMNS), LEAST_CELL);
    self.width = PLAZA_MAX((uint32_t)fminf(size.x / side, MOST_COLUMNS), 1);
    self.depth = PLAZA_MAX((uint32_t)fminf(size.z / side, MOST_COLUMNS), 1);
    self.cell = vec3(size.x / (float)self.width, 0, size.z / (float)self.depth);
    size_t count = (size_t)self.width * self.depth;
    self.columns = plaza_alloc(NULL, count, sizeof *self.columns);
    self.tiles = plaza_alloc(NULL, count * STOREYS, sizeof *self.tiles);
    *ground = (plaza_ground){vec3(centre.x, self.bounds.max.y, centre.z), 0};
    plaza_status status = self.columns && self.tiles ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) search(&self, ground);
    plaza_free(NULL, self.columns);
    plaza_free(NULL, self.tiles);
    return status;
}
