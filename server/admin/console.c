#include "server/admin/console.h"

#include <string.h>

#include "sim/base/alloc.h"

static const unsigned char page[] = {
#include "console.html.inc"
};
static const unsigned char style[] = {
#include "console.css.inc"
};
static const unsigned char icon[] = {
#include "icon.svg.inc"
};
static const unsigned char api[] = {
#include "api.js.inc"
};
static const unsigned char camera[] = {
#include "camera.js.inc"
};
static const unsigned char health[] = {
#include "health.js.inc"
};
static const unsigned char main_script[] = {
#include "main.js.inc"
};
static const unsigned char map[] = {
#include "map.js.inc"
};
static const unsigned char metrics[] = {
#include "metrics.js.inc"
};
static const unsigned char person[] = {
#include "person.js.inc"
};

static const char script[] = "text/javascript; charset=utf-8";

static const plaza_console_file files[] = {
    {"/console", "text/html; charset=utf-8", page, sizeof page},
    {"/console/console.css", "text/css; charset=utf-8", style, sizeof style},
    {"/console/icon.svg", "image/svg+xml", icon, sizeof icon},
    {"/console/api.js", script, api, sizeof api},
    {"/console/camera.js", script, camera, sizeof camera},
    {"/console/health.js", script, health, sizeof health},
    {"/console/main.js", script, main_script, sizeof main_script},
    {"/console/map.js", script, map, sizeof map},
    {"/console/metrics.js", script, metrics, sizeof metrics},
    {"/console/person.js", script, person, sizeof person},
};

const plaza_console_file *plaza_console_find(const char *path) {
    for (size_t i = 0; i < PLAZA_COUNT(files); i++) {
        if (strcmp(files[i].path, path) == 0) return &files[i];
    }
    return NULL;
}
