/* What a node is for, by the suffix of its name or as a spawn point of an extension. docs/park-format.md lists both. */
#ifndef PLAZA_GLTF_MARKUP_H
#define PLAZA_GLTF_MARKUP_H

#include <plaza/park.h>

#include "sim/gltf/document.h"

typedef enum plaza_role {
    PLAZA_UNMARKED,
    PLAZA_ROLE_NOT_IMPORTED, /* Its descendants are not imported either. */
    PLAZA_ROLE_HELPER,       /* A navigation mesh or an occluder. */
    PLAZA_ROLE_DECORATION,
    PLAZA_ROLE_SHOWS_TRIGGER, /* No suffix gives this role. The mesh shows a trigger of a physics extension. */
    PLAZA_ROLE_SPAWN,
    PLAZA_ROLE_TRIGGER,
    PLAZA_ROLE_BODY,
    PLAZA_ROLE_MESH, /* This role and those after it are the level's marked solids. */
    PLAZA_ROLE_HULL,
    PLAZA_ROLE_BOX,
} plaza_role;

typedef struct plaza_markup {
    plaza_role role;
    plaza_role mesh_role; /* The role that the name of its mesh gives. It counts where no node gives a role. */
    bool is_cube;         /* The node has no mesh and no children, and stands for the cube that Blender draws. */
    char id[PLAZA_PARK_NAME_MAX + 1]; /* The name without the suffix, made plain and cut to fit. */
} plaza_markup;

plaza_markup plaza_read_markup(const plaza_gltf *gltf, const plaza_json *node);

/* Whether OMI_spawn_point or a component of Hubs makes the node a spawn point. */
bool plaza_is_spawn_point(const plaza_json *node);

/* Whether the node is a trigger-volume of Hubs. */
bool plaza_is_trigger_volume(const plaza_json *node);

#endif
