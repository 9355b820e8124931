# Prints a park with `count` things of one `kind`, for scripts/bench-parks. Each `version` has its zones elsewhere.

# A place in a grid of 3 m, clear of the spawn point.
function place(i) {
    return sprintf("[%d,1,%d]", 10 + i % 450 * 3, version + int(i / 450) % 450 * 3)
}

# A strip of 1,000 triangles, 500 m long and 1 m wide, as unsigned shorts in base64. A vertex takes 8 digits.
function strip(    i, x, z, text) {
    for (i = 0; i < 1002; i++) {
        x = int(i / 2)
        z = i % 2
        text = text base64(x % 256 * 65536 + int(x / 256) * 256) base64(z * 256)
    }
    return text
}

function base64(bits,    digits, shift, text) {
    digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    for (shift = 262144; shift >= 1; shift /= 64) text = text substr(digits, int(bits / shift) % 64 + 1, 1)
    return text
}

function item(kind, i) {
    if (kind == "solids") return "{\"center\":[" 1 + i % 9 ",1," i % 999 "],\"size\":[1,1,1]}"
    if (kind == "zones") return "{\"name\":\"Zone " i "\",\"center\":" place(i) ",\"size\":[2,2,2]}"
    if (kind == "venues") {
        return "{\"name\":\"Venue " i "\",\"position\":" place(i) ",\"zones\":[{\"center\":[0,1,0],\"size\":[2,2,2]}]}"
    }
    if (kind == "overlapping") {
        return sprintf("{\"name\":\"Zone %d\",\"center\":[%.2f,1,%.2f],\"size\":[60,4,60]}", i, rand() * 40 - 20,
                       rand() * 40 - 20)
    }
    if (kind == "names") return "\"Zone " i "\""
    if (kind == "nodes") return "{\"name\":\"" i "-boxcol\",\"translation\":" place(i) "}"
    if (kind == "strips") return "{\"mesh\":" i - 1 ",\"translation\":[0,0," i % 4000 "]}"
    return "{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"mode\":5}]}"
}

function list(key, kind, length_,    i) {
    printf ",\"%s\":[", key
    for (i = 1; i <= length_; i++) printf "%s%s", (i > 1 ? "," : ""), item(kind, i)
    printf "]"
}

function gltf() {
    printf "{\"asset\":{\"version\":\"2.0\"}"
    if (kind == "nodes") return list("nodes", "nodes", count)
    list("nodes", "strips", count / 1000)
    list("meshes", "meshes", count / 1000)
    printf ",\"accessors\":[{\"bufferView\":0,\"componentType\":5123,\"type\":\"VEC3\",\"count\":1002}]"
    printf ",\"bufferViews\":[{\"buffer\":0,\"byteLength\":6012}]"
    printf ",\"buffers\":[{\"byteLength\":6012,\"uri\":\"data:;base64,%s\"}]", strip()
}

function json(    reach) {
    reach = kind == "overlapping" ? 40 : 1400
    printf "{\"name\":\"Generated\",\"enter_anywhere\":true,\"spawns\":[{\"position\":[0,0,0]}]"
    printf ",\"boundary\":{\"min\":[-40,0,-40],\"max\":[%d,10,%d]}", reach, reach
    if (kind == "overlapping") return list("zones", kind, count)
    if (kind != "carried") return list(kind, kind, count)
    list("zones", "zones", count)
    printf ",\"platforms\":[{\"name\":\"Lift\",\"position\":[0,0,0],\"path\":[{\"time_s\":0},{\"time_s\":1}]"
    list("carries", "names", count)
    printf "}]"
}

BEGIN {
    srand(1)
    if (kind == "nodes" || kind == "triangles") gltf()
    else json()
    print "}"
}
