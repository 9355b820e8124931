/* Which of glTF's extensions matter to collision. */
#ifndef PLAZA_GLTF_EXTENSIONS_H
#define PLAZA_GLTF_EXTENSIONS_H

#include "sim/gltf/document.h"

/* Whether the extension is neither one that Plaza reads, nor one that is known to leave collision alone. */
bool plaza_gltf_is_unknown_extension(const char *name);

/* Fails the document if it is not glTF 2, or requires an unknown extension. */
void plaza_gltf_check_support(const plaza_json *root);

/* An object's extension. Fills `extensions`, which the result borrows. */
static inline plaza_json plaza_gltf_extension(const plaza_json *object, plaza_json *extensions, const char *name) {
    *extensions = plaza_json_optional(object, "extensions");
    return plaza_json_optional(extensions, name);
}

#endif
