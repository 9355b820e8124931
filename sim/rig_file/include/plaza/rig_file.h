/* Rigs from files. docs/rig-format.md says what is read. */
#ifndef PLAZA_RIG_FILE_H
#define PLAZA_RIG_FILE_H

#include <plaza/rig.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PLAZA_RIG_MAX_FILE = 1000000000 }; /* Bytes. */

/* Adds the contents of a file in memory to an unfinished rig: a VRM 0.x or 1.0, the nodes of any other glTF, or a JSON
 * rig, which may name what the rig has already. A glTF's nodes become bones in their order. The bytes are not kept. A
 * bad entry of a VRM is skipped, and listed under PLAZA_RIG_SKIPPED. JSON is UTF-8. A file that is refused adds
 * nothing. Reading uses malloc, whatever the rig's allocator is. */
PLAZA_API plaza_status plaza_rig_read(plaza_rig *rig, const void *data, uint64_t size, plaza_error *error);

#ifdef __cplusplus
}
#endif

#endif
