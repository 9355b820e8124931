/* What the reader has made of a model's nodes, and why, for the person who checks the park. */
#ifndef PLAZA_GLTF_REPORT_H
#define PLAZA_GLTF_REPORT_H

#include "sim/park/park.h"

#define PLAZA_FINDINGS(X)                                                                                              \
    X(PLAIN_SOLID, "Solid", "meshes, since the scene marks no solid")                                                  \
    X(MARKED_SOLID, "Solid", "by a suffix")                                                                            \
    X(COLLIDER, "Solid", "physics colliders")                                                                          \
    X(MARKED_ZONE, "Zone", "by a suffix")                                                                              \
    X(TRIGGER, "Zone", "physics triggers")                                                                             \
    X(SPLIT_TRIGGER, "Zone", "pieces of a compound trigger on another body than the rest, each by itself")             \
    X(SPAWN_POINT, "Spawn", "marked points")                                                                           \
    X(UNMARKED_MESH, "Decoration", "meshes without a mark, since the scene marks its solids")                          \
    X(MARKED_DECORATION, "Decoration", "by -nocol")                                                                    \
    X(MARKER, "Decoration", "meshes that show a trigger or a spawn point")                                             \
    X(LEFT_OUT, "Skipped", "what Godot leaves out, by -noimp, -navmesh or -occonly")                                   \
    X(EMPTY, "Skipped", "nodes with no triangles or a scale of zero")                                                  \
    X(OUTSIDE_SCENE, "Skipped", "meshes that are not in the file's scene")                                             \
    X(MOTION, "Body", "nodes with a motion, or with -rigid")                                                           \
    X(JOINT, "Joint", "nodes with a joint")                                                                            \
    X(FILTER, "Skipped", "collision filters, since every solid stops avatars")                                         \
    X(BODY_FILTER, "Layer", "collision filters, which only bodies obey")                                               \
    X(ODD_SURFACE, "Skipped", "physics materials and collision filters that are malformed or past a limit")            \
    X(UNKNOWN_EXTENSION, "Skipped", "optional extensions that Plaza does not know")

#define X(name, outcome, reason) PLAZA_FINDING_##name,
typedef enum plaza_finding { PLAZA_FINDINGS(X) PLAZA_FINDING_COUNT } plaza_finding;
#undef X

/* Zeroed, it is empty. */
typedef struct plaza_import_report {
    struct plaza_tally {
        uint32_t count;
        char examples[3][PLAZA_PARK_NAME_MAX + 1];
    } tallies[PLAZA_FINDING_COUNT];
} plaza_import_report;

/* Something without a name is listed by the index of its node. */
void plaza_import_report_count(plaza_import_report *report, plaza_finding finding, const char *name, uint32_t node);

/* Adds the report to the park's notes. */
void plaza_import_report_write(const plaza_import_report *report, const char *path, plaza_park *park);

#endif
