/* The wrapper spells these sizes out. A struct that grows needs no change there unless it is passed without a size. */
#include <assert.h>
#include <plaza/life.h>
#include <plaza/play.h>
#include <stddef.h>

#include "client-sdk/bindings/web/glue/glue.h"

static_assert(sizeof(plaza_error) == 512 && sizeof(plaza_pose) == 28 && sizeof(plaza_field) == 160 &&
                  sizeof(plaza_hit) == 48 && sizeof(plaza_bone_pose) == 32 && sizeof(plaza_cue_key) == 68 &&
                  sizeof(plaza_client_config) == 16 && sizeof(plaza_secondary_config) == 28 &&
                  sizeof(plaza_web_platform) == 112 && sizeof(plaza_web_piece) == 72 &&
                  sizeof(plaza_vehicle_input) == 16,
              "change the wrapper too");
static_assert(offsetof(plaza_client_info, park_time_us) == 72 && offsetof(plaza_tracking, expression) == 88 &&
                  PLAZA_EXPRESSION_WEIGHTS == 8 && offsetof(plaza_figure, yaw) == 12 &&
                  offsetof(plaza_figure, velocity) == 16 && offsetof(plaza_figure, opacity) == 28 &&
                  offsetof(plaza_figure, number) == 32,
              "change the wrapper too");
