#include "svg.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PIXELS 150.0F /* Pixels in a metre. */
#define TILT 0.2F     /* The camera looks down by this slope. */

enum { WIDTH = 340, HEIGHT = 540, HORIZON = 500, MOST_POINTS = 64, MOST_SHAPES = 256, MOST_BONES = 1024 };

/* A line, or a filled panel if it has no width. Its points are in pixels, and z is toward the camera. */
typedef struct shape {
    plaza_vec3 points[2 * MOST_POINTS];
    uint32_t count;
    float depth, width;
    unsigned colour;
} shape;

typedef struct picture {
    const plaza_secondary *secondary;
    plaza_character_id id;
    const plaza_rig *rig;
    plaza_bone_pose place;
    shape shapes[MOST_SHAPES];
    uint32_t count;
} picture;

/* The camera follows the character, which only turns about the upright. */
static plaza_vec3 project(const picture *self, plaza_vec3 point) {
    float yaw = 2 * atan2f(self->place.rotation.y, self->place.rotation.w) - 0.3F;
    float x = point.x * cosf(yaw) + point.z * sinf(yaw), z = point.z * cosf(yaw) - point.x * sinf(yaw);
    return (plaza_vec3){WIDTH / 2.0F + PIXELS * x, HORIZON - PIXELS * (point.y + self->place.position.y - TILT * z), z};
}

static shape *add_shape(picture *self, const plaza_vec3 *points, uint32_t count, float width, unsigned colour) {
    shape *added = &self->shapes[self->count < MOST_SHAPES ? self->count++ : MOST_SHAPES - 1];
    *added = (shape){.count = count, .width = width * PIXELS, .colour = colour};
    for (uint32_t i = 0; i < count; i++) {
        added->points[i] = project(self, points[i]);
        added->depth += added->points[i].z / (float)count;
    }
    return added;
}

static void add_body(picture *self) {
    static const struct {
        const char *from, *to;
        float width;
        unsigned colour;
    } limbs[] = {{"Hips", "Spine1", 0.21F, 0xF4F1EA},           {"Neck", "Head", 0.08F, 0xE8B796},
                 {"LeftArm", "RightArm", 0.11F, 0xF4F1EA},      {"Spine", "LeftArm", 0.11F, 0xF4F1EA},
                 {"Spine", "RightArm", 0.11F, 0xF4F1EA},        {"Spine", "Neck", 0.13F, 0xF4F1EA},
                 {"LeftArm", "LeftForeArm", 0.07F, 0xE0AC88},   {"LeftForeArm", "LeftHand", 0.06F, 0xE0AC88},
                 {"RightArm", "RightForeArm", 0.07F, 0xEFC3A4}, {"RightForeArm", "RightHand", 0.06F, 0xEFC3A4},
                 {"LeftUpLeg", "LeftLeg", 0.12F, 0xE0AC88},     {"LeftLeg", "LeftFoot", 0.09F, 0xE0AC88},
                 {"RightUpLeg", "RightLeg", 0.12F, 0xEFC3A4},   {"RightLeg", "RightFoot", 0.09F, 0xEFC3A4}};
    static plaza_bone_pose bones[MOST_BONES];
    if (plaza_secondary_get_bones(self->secondary, self->id, bones, MOST_BONES) > MOST_BONES) return;
    for (size_t i = 0; i < sizeof limbs / sizeof *limbs; i++) {
        uint32_t from = plaza_rig_find(self->rig, PLAZA_RIG_BONES, limbs[i].from),
                 to = plaza_rig_find(self->rig, PLAZA_RIG_BONES, limbs[i].to);
        if (from == PLAZA_RIG_NONE || to == PLAZA_RIG_NONE) continue;
        shape *limb = add_shape(self, (plaza_vec3[]){bones[from].position, bones[to].position}, 2, limbs[i].width,
                                limbs[i].colour);
        if (strstr(limbs[i].from, "Leg")) limb->depth = limb->depth / 100 - 0.02F; /* Inside the skirt. */
        if (strcmp(limbs[i].to, "Head") != 0) continue;
        const plaza_vec3 neck = bones[to].position, hair = {neck.x, neck.y + 0.1F, neck.z - 0.012F};
        const plaza_vec3 face = {neck.x, neck.y + 0.07F, neck.z + 0.03F};
        limb->depth = -0.03F;
        add_shape(self, &hair, 1, 0.21F, 0x4A2C20);
        add_shape(self, &face, 1, 0.17F, 0xEFC3A4);
    }
}

static uint32_t get_points(const picture *self, uint32_t strand, plaza_vec3 *points) {
    uint32_t count = plaza_secondary_get_points(self->secondary, self->id, strand, points, MOST_POINTS);
    return count < MOST_POINTS ? count : MOST_POINTS;
}

static unsigned shade(unsigned colour, float light) {
    unsigned shaded = 0;
    for (int shift = 0; shift < 24; shift += 8) shaded |= (unsigned)((float)(colour >> shift & 0xFF) * light) << shift;
    return shaded;
}

/* The cloth between two rods of a ring. A later ring lies outside an earlier one. */
static void add_panel(picture *self, uint32_t left, uint32_t right, uint32_t ring) {
    plaza_vec3 points[2 * MOST_POINTS], back[MOST_POINTS];
    uint32_t count = get_points(self, left, points);
    for (uint32_t i = get_points(self, right, back); i > 0; i--) points[count++] = back[i - 1];
    shape *panel = add_shape(self, points, count, 0, 0);
    const plaza_vec3 *waist = panel->points, *hem = &panel->points[count / 2 - 1];
    float facing = fmaxf(fminf((hem[1].x - hem[0].x) / 20, 1), 0), nearness = waist->z + panel->points[count - 1].z;
    if (ring > 0 && nearness < -0.2F) self->count--; /* The panel is hidden. */
    panel->depth = nearness * (1 + 2 * (float)ring) / 4;
    panel->colour = shade(ring % 2 ? 0xE2435A : 0xFFE9C4, 0.66F + 0.28F * facing + 0.06F * (float)(left % 2));
}

/* Copies of a chain are named "Skirt.0", "Skirt.1" and so on, and are drawn as a ring. Any other strand is a line. */
static void add_strands(picture *self) {
    const char *name = NULL;
    for (uint32_t strand = 0, first = 0, ring = 0; (name = plaza_rig_name(self->rig, PLAZA_RIG_STRANDS, strand));
         strand++) {
        const char *dot = strrchr(name, '.'), *next = plaza_rig_name(self->rig, PLAZA_RIG_STRANDS, strand + 1);
        if (dot) {
            bool goes_on = next && strncmp(name, next, (size_t)(dot + 1 - name)) == 0;
            if (strcmp(dot, ".0") == 0) first = strand;
            add_panel(self, strand, goes_on ? strand + 1 : first, ring);
            ring += !goes_on;
        } else {
            plaza_vec3 points[MOST_POINTS];
            add_shape(self, points, get_points(self, strand, points), strcmp(name, "Ponytail") == 0 ? 0.05F : 0.008F,
                      0x4A2C20);
        }
    }
}

static int far_first(const void *a, const void *b) {
    float lead = ((const shape *)a)->depth - ((const shape *)b)->depth;
    return (lead > 0) - (lead < 0);
}

static void print_shape(const shape *self) {
    long x = lroundf(self->points->x), y = lroundf(self->points->y);
    printf("<path d=\"m%ld %ld%s", x, y, self->count == 1 ? "h0" : "");
    for (uint32_t i = 1; i < self->count; i++) {
        long next_x = lroundf(self->points[i].x), next_y = lroundf(self->points[i].y);
        printf(next_x < x ? "%ld" : " %ld", next_x - x);
        printf(next_y < y ? "%ld" : " %ld", next_y - y);
        x = next_x;
        y = next_y;
    }
    if (self->width > 0) {
        printf("\" stroke=\"#%06x\" stroke-width=\"%.0f\"/>", self->colour, self->width);
    } else {
        printf("\" fill=\"#%06x\"/>", self->colour);
    }
}

void svg_frame(int frame, const plaza_secondary *secondary, plaza_character_id id, const plaza_rig *rig) {
    static picture scene;
    static float ground;
    plaza_character_info info;
    plaza_secondary_get_info(secondary, id, &info, sizeof info);
    if (frame == 0) {
        ground = info.place.position.y;
        printf("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" fill=\"none\" "
               "stroke-linecap=\"round\" "
               "stroke-linejoin=\"round\">\n<style>g{visibility:hidden;animation:f %gs steps(1) infinite}"
               "@keyframes f{0%%{visibility:visible}%.3f%%{visibility:hidden}}</style>\n"
               "<rect width=\"100%%\" height=\"100%%\" fill=\"#27304f\"/><rect y=\"%d\" width=\"100%%\" "
               "height=\"100%%\" fill=\"#39456b\"/>\n",
               WIDTH, HEIGHT, (double)SVG_FRAMES / SVG_HZ, 100.0 / SVG_FRAMES + 0.001, HORIZON - 60);
    }
    scene.secondary = secondary;
    scene.id = id;
    scene.rig = rig;
    scene.place = info.place;
    scene.place.position.y -= ground;
    scene.count = 0;
    add_body(&scene);
    add_strands(&scene);
    qsort(scene.shapes, scene.count, sizeof *scene.shapes, far_first);
    /* Paving stones pass by, to show the travel. */
    printf("<g style=\"animation-delay:%gs\"><path d=\"m%.0f %dh900\" stroke=\"#55638f\" stroke-width=\"6\" "
           "stroke-dasharray=\"50 100\"/>",
           (double)frame / SVG_HZ, fmodf(-info.place.position.x * PIXELS, 150) - 200, HORIZON + 22);
    for (uint32_t i = 0; i < scene.count; i++) print_shape(&scene.shapes[i]);
    puts(frame + 1 < SVG_FRAMES ? "</g>" : "</g>\n</svg>");
}
