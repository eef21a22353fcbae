#include "model/sources/source.h"

#include <stdio.h>

static const struct named_type sources[] = {
    {"dipole", &dipole_source},
    {"current", NULL},
    {"plane_wave", NULL},
    {"port", NULL},
};

static bool read_source(const struct node *node, struct source *source) {
    source->type = read_type(node, "type", KEYWORDS(sources));
    if (!source->type ||
        !read_object(node, KEYS("type", "name", "amplitude", "waveform"), source->type->keys))
        return false;
    const struct node name = node_member(node, "name"), amplitude = node_member(node, "amplitude");
    const struct node waveform = node_member(node, "waveform");
    const char *label; // only for those who read the document
    (void)snprintf(source->path, sizeof source->path, "/sources/%d", (int)node->index);
    source->amplitude = 1;
    source->details = node_allocate(node, 1, source->type->details_size);
    return source->details && (!name.value || read_name(&name, &label)) &&
           source->type->read(node, source) &&
           (!amplitude.value || read_number(&amplitude, ANY_SIGN, &source->amplitude)) &&
           read_waveform(&waveform, &source->waveform);
}

bool read_sources(const struct node *node) {
    struct job *job = node->reader->job;
    int64_t count;
    if (!read_list(node, LIMIT_SOURCES, &count))
        return false;
    job->sources = node_allocate(node, (size_t)count, sizeof *job->sources);
    if (!job->sources)
        return false;
    while (job->source_count < count) {
        const struct node item = node_item(node, (size_t)job->source_count);
        if (!read_source(&item, &job->sources[job->source_count++]))
            return false;
    }
    return true;
}

void free_sources(struct job *job) {
    for (int64_t i = 0; i < job->source_count; i++) {
        free(job->sources[i].details);
        free(job->sources[i].waveform.samples);
    }
    free(job->sources);
}
