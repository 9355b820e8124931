/* Finishing a rig's links: those that make up its sheets, the tethers and rigid edges that stop sheets from
 * stretching, and the edges that meet volumes. */
#include <stdlib.h>

#include "sim/secondary/topology.h"

/* In a biased correction of an edge that points straight away from the pins, the inner particle counts as this many
 * times as heavy. If it could not move at all, a vertex between two taut edges would have nowhere to go. */
#define INNER_WEIGHT 4.0F

#define LEAST_EDGE 1e-4F /* In metres. A shorter edge counts as a seam. */

static void add_sheet_link(plaza_rig *rig, uint32_t strand, uint32_t a, uint32_t b, plaza_rig_tie tie, bool is_edge) {
    uint32_t first = rig->strands.at[strand].first;
    if (a == b) return;
    RIG_APPEND(rig, links,
               (rig_link){.ends = {{strand, strand}, {a - first, b - first}}, .tie = tie, .is_edge = is_edge});
}

static uint32_t far_corner(const rig_triangle *triangle, uint32_t from) {
    int corner = 0;
    while (corner < 2 && triangle->neighbours[corner] != from) corner++;
    return triangle->corners[corner];
}

static void link_sheet(plaza_rig *rig, uint32_t index) {
    const rig_strand *strand = &rig->strands.at[index];
    const rig_mesh *mesh = &rig->meshes.at[strand->mesh];
    const plaza_rig_tie bend = {strand->is.bend_stiffness, strand->is.bend_stiffness, strand->tie.strength};
    const plaza_rig_tie seam = {INFINITY, INFINITY, strand->tie.strength};
    uint32_t *welds = plaza_weld(rig, mesh);
    if (welds) plaza_join_triangles(rig, mesh->triangles, welds, strand->first);
    for (uint32_t i = 0; !rig->out_of_memory && i < 3 * mesh->triangles.count; i++) {
        uint32_t number = mesh->triangles.first + i / 3;
        const rig_triangle *triangle = &rig->triangles.at[number];
        uint32_t neighbour = triangle->neighbours[i % 3];
        if (neighbour < number) continue;
        add_sheet_link(rig, index, triangle->corners[(i + 1) % 3], triangle->corners[(i + 2) % 3], strand->tie, true);
        if (neighbour == NONE || strand->is.bend_stiffness == 0) continue;
        add_sheet_link(rig, index, triangle->corners[i % 3], far_corner(&rig->triangles.at[neighbour], number), bend,
                       false);
    }
    for (uint32_t i = 0; welds && i < strand->point_count; i++) {
        add_sheet_link(rig, index, strand->first + welds[i], strand->first + i, seam, true);
    }
    plaza_free(&rig->allocator, welds);
}

static void measure(const plaza_rig *rig, rig_link *link) {
    for (int end = 0; end < 2; end++) {
        link->particles[end] = plaza_strand_particle(&rig->strands.at[link->ends.strands[end]], link->ends.points[end]);
    }
    link->length =
        vec3_distance(rig->particles.at[link->particles[0]].rest, rig->particles.at[link->particles[1]].rest);
    link->stretch_compliance = 1 / (link->tie.stretch_stiffness + 1e-20F);
    link->squeeze_compliance = 1 / (link->tie.squeeze_stiffness + 1e-20F);
}

static bool is_rigid_edge(const rig_link *link) {
    return link->is_edge && link->stretch_compliance == 0 && link->tie.strength == 0;
}

/* Finds the shortest way from each particle to a pinned one, along edges that neither give nor break. */
static void tether(plaza_rig *rig) {
    rig_particle *particles = rig->particles.at;
    for (uint32_t i = rig->sheet_row * ROW_LANES; i < rig->particles.count; i++) {
        if (particles[i].inverse_mass == 0) particles[i].tether = i;
    }
    for (bool shortened = true; shortened;) {
        shortened = false;
        for (uint32_t i = 0; i < 2 * rig->links.count; i++) {
            const rig_link *link = &rig->links.at[i / 2];
            if (!is_rigid_edge(link) || link->ends.strands[0] != link->ends.strands[1]) continue;
            const rig_particle *from = &particles[link->particles[i % 2]];
            rig_particle *to = &particles[link->particles[1 - i % 2]];
            float length = from->tether_length + link->length;
            if (from->tether == NONE || (to->tether != NONE && to->tether_length <= length)) continue;
            to->tether = from->tether;
            to->tether_length = length;
            shortened = true;
        }
    }
}

/* ---- Far pins. The nearest pin alone lets cloth slip sideways, and stretch where it hangs between two pins. */

/* The way to corner C from a source that is this far from A and from B, with the triangle laid flat. It is infinite
 * unless that straight line crosses AB. */
static float way_across(plaza_vec3 a, plaza_vec3 b, plaza_vec3 c, float to_a, float to_b) {
    const float base = vec3_distance(a, b);
    if (base < LEAST_EDGE || isinf(to_a) || isinf(to_b)) return INFINITY;
    const plaza_vec3 along = vec3_scale(vec3_sub(b, a), 1 / base), arm = vec3_sub(c, a);
    const float x = vec3_dot(arm, along), y = vec3_length(vec3_cross(arm, along));
    const float source_x = ((to_a - to_b) * (to_a + to_b) + base * base) / (2 * base),
                squared = to_a * to_a - source_x * source_x;
    if (squared <= 0) return INFINITY;
    const float depth = sqrtf(squared), crossing = source_x + (x - source_x) * depth / (depth + y);
    return crossing < 0 || crossing > base ? INFINITY : vec3_length(vec3(x - source_x, y + depth, 0));
}

static bool shorten(float *length, float way) {
    if (!(way < *length * (1 - 1e-4F))) return false;
    *length = way;
    return true;
}

static void measure_from_far_pin(plaza_rig *rig, const rig_strand *sheet, rig_span links, uint32_t which) {
    rig_particle *particles = rig->particles.at, *own = &particles[sheet->particle];
    for (uint32_t i = 0; i < sheet->point_count; i++) {
        own[i].far_lengths[which] = i == sheet->far_pins[which] ? 0 : INFINITY;
    }
    for (bool shortened = true; shortened;) {
        shortened = false;
        FOR_SPAN(i, links) {
            const rig_link *link = &rig->links.at[i];
            for (int end = 0; end < 2 && is_rigid_edge(link); end++) {
                shortened |= shorten(&particles[link->particles[end]].far_lengths[which],
                                     particles[link->particles[1 - end]].far_lengths[which] + link->length);
            }
        }
        FOR_SPAN(i, rig->meshes.at[sheet->mesh].triangles) {
            const uint32_t *corners = rig->triangles.at[i].corners;
            for (int k = 0; k < 3; k++) {
                rig_particle *a = &own[corners[k] - sheet->first], *b = &own[corners[(k + 1) % 3] - sheet->first],
                             *c = &own[corners[(k + 2) % 3] - sheet->first];
                /* No way across cloth is shorter than the straight one. */
                float way = fmaxf(way_across(a->rest, b->rest, c->rest, a->far_lengths[which], b->far_lengths[which]),
                                  vec3_distance(c->rest, own[sheet->far_pins[which]].rest));
                shortened |= shorten(&c->far_lengths[which], way);
            }
        }
    }
}

static uint32_t furthest_pin(const plaza_rig *rig, const rig_strand *sheet, uint32_t from) {
    const rig_particle *own = &rig->particles.at[sheet->particle];
    uint32_t furthest = NONE;
    float most = -1;
    for (uint32_t i = 0; i < sheet->point_count; i++) {
        float distance = vec3_distance(own[i].rest, own[from].rest);
        if (own[i].inverse_mass > 0 || distance <= most) continue;
        furthest = i;
        most = distance;
    }
    return furthest;
}

static void tether_to_far_pins(plaza_rig *rig, rig_strand *sheet, rig_span links) {
    sheet->far_pins[0] = furthest_pin(rig, sheet, 0);
    if (sheet->far_pins[0] == NONE || 1 / (sheet->tie.stretch_stiffness + 1e-20F) > 0 || sheet->tie.strength > 0) {
        return;
    }
    sheet->far_pins[1] = furthest_pin(rig, sheet, sheet->far_pins[0]);
    sheet->far_pin_count = sheet->far_pins[0] == sheet->far_pins[1] ? 1 : FAR_PINS;
    for (uint32_t i = 0; i < sheet->far_pin_count; i++) measure_from_far_pin(rig, sheet, links, i);
}

/* ---- Rigid edges */

static void add_rigid_edge(plaza_rig *rig, const rig_link *link) {
    const rig_particle *particles = rig->particles.at;
    bool flipped = particles[link->particles[0]].tether_length > particles[link->particles[1]].tether_length;
    rig_rigid_edge edge = {
        .inner = link->particles[flipped], .outer = link->particles[!flipped], .length = link->length};
    const rig_particle *inner = &particles[edge.inner], *outer = &particles[edge.outer];
    if (inner->inverse_mass + outer->inverse_mass == 0) return;
    float slope = (outer->tether_length - inner->tether_length) / (link->length + 1e-20F);
    float weight = 1 + (INNER_WEIGHT - 1) * slope;
    edge.inverse_squared = link->length > LEAST_EDGE ? 1 / (link->length * link->length) : 0;
    edge.depth = outer->tether_length;
    edge.share = inner->inverse_mass / (inner->inverse_mass + outer->inverse_mass);
    edge.biased_share = inner->inverse_mass / (inner->inverse_mass + outer->inverse_mass * weight);
    RIG_APPEND(rig, rigid_edges, edge);
}

/* Ties are settled, so that every qsort gives the same order. */
static int by_depth(const void *first, const void *second) {
    const rig_rigid_edge *a = first, *b = second;
    if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
    if (a->outer != b->outer) return a->outer < b->outer ? -1 : 1;
    return (a->inner < b->inner) - (a->inner > b->inner);
}

static void list_rigid_edges(plaza_rig *rig) {
    for (uint32_t i = rig->sheet_link; i < rig->links.count;) {
        const uint32_t strand = rig->links.at[i].ends.strands[0], first = rig->rigid_edges.count, first_link = i;
        for (; i < rig->links.count && rig->links.at[i].ends.strands[0] == strand; i++) {
            if (is_rigid_edge(&rig->links.at[i])) add_rigid_edge(rig, &rig->links.at[i]);
        }
        const uint32_t count = rig->rigid_edges.count - first;
        if (count) qsort(&rig->rigid_edges.at[first], count, sizeof *rig->rigid_edges.at, by_depth);
        rig->strands.at[strand].rigid_edges = (rig_span){first, count};
        tether_to_far_pins(rig, &rig->strands.at[strand], (rig_span){first_link, i - first_link});
    }
}

static void end_edge_row(plaza_rig *rig, rig_edge_row *row) {
    uint32_t strands[ROW_LANES];
    for (uint32_t lane = 0; lane < row->count; lane++) strands[lane] = rig->particles.at[row->ends[0][lane]].strand;
    row->pairs = plaza_plan_pairs(rig, strands, row->count);
    if (row->count) RIG_APPEND(rig, edge_rows, *row);
    *row = (rig_edge_row){0};
}

static void add_edge(plaza_rig *rig, rig_edge_row *row, uint32_t a, uint32_t b, uint32_t link) {
    if (rig->particles.at[a].inverse_mass + rig->particles.at[b].inverse_mass == 0) return;
    row->ends[0][row->count] = a;
    row->ends[1][row->count] = b;
    row->links[row->count] = link;
    if (++row->count == ROW_LANES) end_edge_row(rig, row);
}

plaza_status plaza_plan_links(plaza_rig *rig, plaza_error *error) {
    rig->sheet_link = rig->links.count;
    for (uint32_t i = 0; i < rig->strands.count; i++) {
        if (rig->strands.at[i].kind == STRAND_SHEET) link_sheet(rig, i);
    }
    for (uint32_t i = 0; i < rig->links.count; i++) measure(rig, &rig->links.at[i]);
    tether(rig);
    list_rigid_edges(rig);

    rig_edge_row row = {0};
    for (uint32_t i = 0; i < rig->links.count; i++) {
        const rig_link *link = &rig->links.at[i];
        if (i == rig->sheet_link) rig->sheet_edge_row = rig->edge_rows.count;
        if (link->is_edge && link->length > 0) add_edge(rig, &row, link->particles[0], link->particles[1], i);
    }
    for (uint32_t i = rig->sheet_row * ROW_LANES; i < rig->particles.count; i++) add_edge(rig, &row, i, i, NONE);
    end_edge_row(rig, &row);
    return rig->out_of_memory ? PLAZA_OUT_OF_MEMORY(error) : PLAZA_OK;
}
