/* What a node's physics markup says, in whichever of the KHR and OMI extensions or their drafts it is written. */
#ifndef PLAZA_GLTF_PHYSICS_H
#define PLAZA_GLTF_PHYSICS_H

#include "sim/gltf/geometry.h"

/* Its JSON values belong to the document, and may be NULL. */
typedef struct plaza_physics {
    bool is_collider, is_trigger;
    bool is_compound; /* The node is a trigger that is made of others: its members, or else all the nodes below it. */
    bool has_trigger_shapes; /* The shapes below the node are triggers although they do not say so. */
    bool has_filter;
    uint32_t trigger_source; /* The node whose meshes are its trigger, or PLAZA_GLTF_NONE. */
    bool is_static;          /* The node is a body that never moves, even if one above it does. */
    bool is_omi_motion;      /* OMI's defaults differ from KHR's. */
    json_t *members, *motion, *material, *filter;
    json_t *joint, *joint_library; /* The node's own object, and the top-level extension that its indices refer to. */
} plaza_physics;

/* The entry of a JSON array at this index, or NULL. Collision does not depend on such entries, so a wrong index does
 * not fail the file. */
json_t *plaza_physics_entry(const json_t *list, const json_t *index);

typedef struct plaza_shape_sink {
    void *context;
    void (*add)(void *context, uint32_t fixture_kind, plaza_shape_run run);
    bool wants_zones; /* Whether colliders also become zones. */
} plaza_shape_sink;

/* Gives the node's shapes to the sink. With a NULL sink, no shapes are made. */
plaza_physics plaza_read_physics(plaza_geometry *geometry, const plaza_json *node, bool has_trigger_shapes,
                                 const plaza_shape_sink *sink);

#endif
