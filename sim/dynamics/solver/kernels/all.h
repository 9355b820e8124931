/* The source of the kernels. The file that includes it has chosen its lanes, as sim/base/wide.h describes. */
#ifndef PLAZA_DYNAMICS_SOLVER_KERNELS_ALL_H
#define PLAZA_DYNAMICS_SOLVER_KERNELS_ALL_H

#include "sim/dynamics/solver/kernels/contacts.h"
#include "sim/dynamics/solver/kernels/joints.h"

#define KERNELS(name)                                                                                                  \
    {                                                                                                                  \
        name, {prepare_joints, warm_start_joints, solve_joints, relax_joints},                                         \
            {prepare_contacts, warm_start_contacts, solve_contacts, relax_contacts}, finish_contacts                   \
    }

#endif
