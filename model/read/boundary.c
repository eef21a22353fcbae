#include "model/read/domain.h"

enum { DEFAULT_LAYERS = 10 };

struct face {
    enum face_kind kind;
    int64_t layers;
};

static const struct face cpml = {FACE_CPML, DEFAULT_LAYERS};

static const struct named_type face_types[] = {
    {"cpml", &cpml},
    {"pec", &(const struct face){FACE_PEC, 0}},
    {"pmc", &(const struct face){FACE_PMC, 0}},
    {"periodic", NULL},
};

// An absent node leaves the face as it is.
static bool read_face(const struct node *node, struct face *face) {
    if (!node->value)
        return true;
    const bool is_object = json_is_object(node->value);
    if (is_object && !read_object(node, KEYS("type", "layers"), NULL))
        return false;
    const struct node type = node_member(node, "type"), layers = node_member(node, "layers");
    const struct face *chosen = &cpml;
    if (!is_object || type.value) {
        const struct node *name = is_object ? &type : node;
        size_t row;
        if (!read_keyword(name, KEYWORDS(face_types), &row))
            return false;
        chosen = face_types[row].type;
        if (!chosen)
            return node_unsupported(name, "is \"%s\", which is not supported by this version",
                                    face_types[row].name);
    }
    *face = *chosen;
    if (layers.value && face->kind != FACE_CPML)
        return node_fail(&layers, "belongs only to a face of type \"cpml\"");
    return !layers.value || read_count(&layers, 1, LIMIT_CPML_LAYERS, &face->layers);
}

bool read_boundary(const struct node *node, struct grid *grid) {
    static const char *const keys[] = {"x", "x-", "x+", "y",       "y-", "y+",
                                       "z", "z-", "z+", "default", NULL};
    const bool by_face = json_is_object(node->value) && !node_member(node, "type").value &&
                         !node_member(node, "layers").value;
    const struct node fallback = node_member(node, "default");
    struct face everywhere = cpml;
    if ((by_face && !read_object(node, keys, KEYS("type", "layers"))) ||
        !read_face(by_face ? &fallback : node, &everywhere))
        return false;
    for (size_t a = 0; a < 3; a++) {
        for (size_t side = 0; side < 2; side++) {
            const struct node both = node_member(node, keys[3 * a]);
            const struct node own = node_member(node, keys[3 * a + 1 + side]);
            struct face face = everywhere;
            if (!read_face(&both, &face) || !read_face(&own, &face))
                return false;
            grid->axes[a].faces[side] = face.kind;
            grid->axes[a].layers[side] = face.layers;
        }
    }
    return true;
}
