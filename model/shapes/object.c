#include "model/shapes/object.h"

#include "model/material.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct named_type shapes[] = {
    {"box", &box_shape}, {"sphere", &sphere_shape}, {"cylinder", &cylinder_shape}, {"prism", NULL},
    {"mesh", NULL},      {"voxels", NULL},
};

static bool read_one_object(const struct node *node, struct object *object) {
    object->shape = read_type(node, "shape", KEYWORDS(shapes));
    if (!object->shape ||
        !read_object(node, KEYS("shape", "material", "name", "rotate"), object->shape->keys) ||
        !refuse_key(node, "rotate"))
        return false;
    const struct node name = node_member(node, "name"), material = node_member(node, "material");
    if (object->shape->details_size > 0) {
        object->details = node_allocate(node, 1, object->shape->details_size);
        if (!object->details)
            return false;
    }
    object->materials = &object->material;
    object->material_count = 1;
    return (!name.value || read_name(&name, &object->name)) &&
           read_material_name(&material, &object->material) && object->shape->read(node, object);
}

bool read_objects(const struct node *node) {
    struct job *job = node->reader->job;
    int64_t count;
    if (!read_list(node, LIMIT_OBJECTS, &count))
        return false;
    job->objects = node_allocate(node, (size_t)count, sizeof *job->objects);
    if (!job->objects)
        return false;
    while (job->object_count < count) {
        const struct node item = node_item(node, (size_t)job->object_count);
        if (!read_one_object(&item, &job->objects[job->object_count++]))
            return false;
    }
    return true;
}

struct object_label object_label(const struct job *job, int64_t index) {
    struct object_label label;
    const char *name = job->objects[index].name;
    if (name)
        (void)snprintf(label.name, sizeof label.name, "object %" PRId64 " (\"%s\")", index, name);
    else
        (void)snprintf(label.name, sizeof label.name, "object %" PRId64, index);
    (void)snprintf(label.path, sizeof label.path, "/objects/%" PRId64, index);
    return label;
}

const char *object_void_reason(const struct object *object, const struct grid *grid) {
    const bool metal = object->material == MATERIAL_PEC;
    const struct box *bounds = &object->bounds;
    for (int a = 0; a < 3; a++) {
        const struct grid_axis *axis = &grid->axes[a];
        // Metal acts through its surface, so it need only touch the domain.
        const double margin = metal ? -axis->slack : axis->slack;
        if (!metal && box_extent(bounds, a) < 1e-3 * axis->slack)
            return "has no thickness, which only \"pec\" may lack: give it one";
        if (bounds->high[a] < axis->low + margin || bounds->low[a] > axis->high - margin)
            return "lies outside the domain: check its position and the units";
    }
    return NULL;
}

int object_thin_axes(const struct object *object, const struct grid *grid, bool thin[3]) {
    int count = 0, longest = 0;
    double cells[3];
    for (int a = 0; a < 3; a++) {
        const struct box *bounds = &object->bounds;
        cells[a] = box_extent(bounds, a) / grid_width_at(&grid->axes[a], box_centre(bounds, a));
        thin[a] = cells[a] < 1 - 1e-6;
        count += thin[a];
        if (cells[a] > cells[longest] + 1e-6)
            longest = a;
    }
    if (count < 3)
        return count;
    thin[longest] = false; // a short via still joins the planes at its ends
    return 2;
}

double wire_cell_width(const struct wire *wire, const struct grid *grid, const double point[3]) {
    double along[3], width = INFINITY;
    for (int a = 0; a < 3; a++)
        along[a] = wire->to[a] - wire->from[a];
    for (int a = 0; a < 3; a++)
        if (along[a] * along[a] < 0.98 * dot(along, along))
            width = lesser(width, grid_width_at(&grid->axes[a], point[a]));
    return width * (1 - 1e-6);
}

void free_objects(struct job *job) {
    for (int64_t i = 0; i < job->object_count; i++)
        free(job->objects[i].details);
    free(job->objects);
}
