/* What a person does in a step, to and from the whole numbers that both ends compute with. */
#ifndef PLAZA_PLAY_INPUTS_H
#define PLAZA_PLAY_INPUTS_H

#include "sim/play/terms.h"

void plaza_controls_pack(const plaza_vehicle_input *controls, int32_t values[PLAZA_CONTROLS]);
/* Keeps any values within the controls' ranges. */
plaza_vehicle_input plaza_controls_unpack(const int32_t values[PLAZA_CONTROLS]);

plaza_play_input plaza_input_pack(int64_t step, const plaza_walk *walk, const plaza_vehicle_input *controls);

/* As of the start of a step from the input's own on. Without news, a walker goes on for a moment and then stands. */
plaza_walk plaza_input_walk(const plaza_play_input *input, int64_t step);

static inline plaza_vehicle_input plaza_input_controls(const plaza_play_input *input) {
    return plaza_controls_unpack(input->values + PLAZA_WALK_VALUES);
}

#endif
