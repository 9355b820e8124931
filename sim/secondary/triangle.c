#include "sim/secondary/triangle.h"

static plaza_vec3 nearest_on_edges(const plaza_vec3 corners[3], plaza_vec3 point, const float signs[3]) {
    float shares[3] = {1, 0, 0}, least = INFINITY;
    for (int opposite = 0; opposite < 3; opposite++) {
        if (signs[opposite] > 0) continue;
        int from = (opposite + 1) % 3, to = (opposite + 2) % 3;
        plaza_vec3 edge = vec3_sub(corners[to], corners[from]), offset = vec3_sub(point, corners[from]);
        float t = plaza_clampf(vec3_dot(offset, edge) / (vec3_dot(edge, edge) + 1e-30F), 0, 1);
        offset = vec3_add_scaled(offset, edge, -t);
        if (vec3_dot(offset, offset) >= least) continue;
        least = vec3_dot(offset, offset);
        shares[opposite] = 0;
        shares[from] = 1 - t;
        shares[to] = t;
    }
    return vec3(shares[0], shares[1], shares[2]);
}

plaza_vec3 plaza_triangle_nearest(const plaza_vec3 corners[3], plaza_vec3 point) {
    plaza_vec3 u = vec3_sub(corners[1], corners[0]), v = vec3_sub(corners[2], corners[0]);
    plaza_vec3 offset = vec3_sub(point, corners[0]);
    float uu = vec3_dot(u, u), uv = vec3_dot(u, v), vv = vec3_dot(v, v), area = uu * vv - uv * uv;
    float along_u = vec3_dot(offset, u), along_v = vec3_dot(offset, v), shares[3] = {0};
    if (area > 1e-5F * uu * vv + 1e-30F) {
        shares[1] = (vv * along_u - uv * along_v) / area;
        shares[2] = (uu * along_v - uv * along_u) / area;
        shares[0] = 1 - shares[1] - shares[2];
    }
    bool inside = shares[0] > 0 && shares[1] > 0 && shares[2] > 0;
    return inside ? vec3(shares[0], shares[1], shares[2]) : nearest_on_edges(corners, point, shares);
}

plaza_bone_pose plaza_triangle_frame(const plaza_vec3 corners[3], plaza_vec3 shares) {
    plaza_vec3 x = vec3_unit(vec3_sub(corners[1], corners[0])), z = vec3_unit(plaza_triangle_normal(corners));
    return (plaza_bone_pose){plaza_triangle_point(corners, shares), quat_from_axes(x, vec3_cross(z, x), z), 1};
}

uint32_t plaza_cube_cell(plaza_vec3 direction, uint32_t side) {
    int axis = vec3_longest_axis(vec3_abs(direction));
    float major = vec3_axis(direction, axis);
    uint32_t cell = 2 * (uint32_t)axis + (major < 0);
    for (int i = 1; i < 3; i++) {
        float across = vec3_axis(direction, (axis + i) % 3) / (fabsf(major) + 1e-30F);
        cell = cell * side + (uint32_t)plaza_clampf((across + 1) / 2 * (float)side, 0, (float)side - 1);
    }
    return cell;
}

plaza_vec3 plaza_cube_direction(uint32_t cell, uint32_t side) {
    uint32_t face = cell / side / side, axis = face / 2, row = cell / side % side, column = cell % side;
    float direction[3];
    direction[axis] = face % 2 ? -1 : 1;
    direction[(axis + 1) % 3] = (float)(2 * row + 1) / (float)side - 1;
    direction[(axis + 2) % 3] = (float)(2 * column + 1) / (float)side - 1;
    return vec3_unit(vec3(direction[0], direction[1], direction[2]));
}
