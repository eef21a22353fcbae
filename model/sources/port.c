// A port is a bundle of columns of edges along its axis. Column k has the share s_k of its cross
// section, and is a source Vs behind a resistance R / s_k that is spread evenly along it. With V
// the mean of the columns' voltages by the same shares, the port's current is exactly (Vs - V) / R.
//
// That is the current through the resistance, taken at the same time as V, so the ports of a
// passive structure are passive and reciprocal to rounding. The field between the port's ends
// counts as a part of the structure: on a line's feed it is that line's own capacitance.
#include "model/sources/port.h"

#include "model/assemble/assembly.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// An end that moves less than this share of a cell was meant to be on the grid.
static const double negligible_move = 1e-3;

// Where a port lies on the grid.
struct footprint {
    const struct grid *grid;
    int axis;
    int64_t lines[3][2];
};

struct column {
    int64_t number;
    int64_t at[3]; // the grid's indices of its first edge
    int64_t edges; // 0 if it lies in a pec wall
    double share;  // of the port's cross section
    double area;   // that its edges stand for
};

int32_t job_ports(const struct job *job, const struct source *ports[LIMIT_PORTS]) {
    int32_t count = 0;
    for (int64_t i = 0; i < job->source_count && count < LIMIT_PORTS; i++)
        if (job->sources[i].type == &port_source)
            ports[count++] = &job->sources[i];
    return count;
}

static bool check_port_name(const struct node *node, const struct source *source) {
    const struct node name = node_member(node, "name");
    if (!source->name || !*source->name)
        return node_fail(node, "is a port, which needs a \"name\", such as \"feed\"");
    int32_t count = 1;
    for (const struct source *other = node->reader->job->sources; other < source; other++) {
        if (other->type != &port_source)
            continue;
        if (strcmp(other->name, source->name) == 0)
            return node_fail(&name, "is \"%s\", like that of the port %s: each needs its own",
                             source->name, other->path);
        if (++count > LIMIT_PORTS)
            return node_too_large(node, "is one port too many; the limit is %d", LIMIT_PORTS);
    }
    return true;
}

static bool read_port(const struct node *node, struct source *source) {
    static const char *const axes[] = {"x", "y", "z"};
    struct port *port = source->details;
    const struct node axis = node_member(node, "axis"), impedance = node_member(node, "impedance");
    size_t row;
    port->impedance = 50;
    if (!check_port_name(node, source) || !read_source_bounds(node, source) ||
        !read_keyword(&axis, KEYWORDS(axes), &row) ||
        (impedance.value && !read_number(&impedance, POSITIVE, &port->impedance)))
        return false;
    port->axis = (int)row;
    const struct grid_axis *along = &node->reader->job->grid.axes[row];
    if (!grid_is_invariant(along) && box_extent(&source->bounds, port->axis) <= along->slack)
        return node_fail(&axis,
                         "is %s, but the port has no length that way: let \"min\" and \"max\" span "
                         "the gap between the two conductors",
                         axes[row]);
    return true;
}

// Its faces go to the nearest lines, as those of metal do, but it keeps at least one cell's length.
static struct footprint footprint_of(const struct source *source, const struct grid *grid) {
    struct footprint footprint = {grid, ((const struct port *)source->details)->axis, {{0}}};
    for (int a = 0; a < 3; a++) {
        int64_t *lines = footprint.lines[a];
        lines[0] = grid_nearest_line(&grid->axes[a], source->bounds.low[a]);
        lines[1] = grid_nearest_line(&grid->axes[a], source->bounds.high[a]);
        if (a == footprint.axis && lines[0] == lines[1]) {
            lines[0] = grid_cell_at(&grid->axes[a], box_centre(&source->bounds, a));
            lines[1] = lines[0] + 1;
        }
    }
    return footprint;
}

double port_length(const struct source *source, const struct grid *grid) {
    const struct footprint footprint = footprint_of(source, grid);
    const struct grid_axis *axis = &grid->axes[footprint.axis];
    const int64_t *lines = footprint.lines[footprint.axis];
    return grid_is_invariant(axis) ? 1 : grid_line(axis, lines[1]) - grid_line(axis, lines[0]);
}

static int64_t column_count(const struct footprint *footprint) {
    int64_t count = 1;
    for (int a = 0; a < 3; a++)
        if (a != footprint->axis)
            count *= footprint->lines[a][1] - footprint->lines[a][0] + 1;
    return count;
}

static bool is_pec_wall(const struct grid_axis *axis, int64_t line) {
    return (line == 0 && axis->faces[0] == FACE_PEC) ||
           (line == axis->cells && axis->faces[1] == FACE_PEC);
}

static struct column column_at(const struct footprint *footprint, int64_t number) {
    const int64_t *ends = footprint->lines[footprint->axis];
    struct column column = {.number = number, .edges = ends[1] - ends[0], .share = 1, .area = 1};
    column.at[footprint->axis] = ends[0];
    for (int a = 0; a < 3; a++) {
        if (a == footprint->axis)
            continue;
        const struct grid_axis *axis = &footprint->grid->axes[a];
        const int64_t *lines = footprint->lines[a], count = lines[1] - lines[0] + 1;
        const int64_t line = column.at[a] = lines[0] + number % count;
        const double from = grid_line(axis, lines[0]), to = grid_line(axis, lines[1]);
        number /= count;
        if (count > 1)
            column.share *= grid_sample_overlap(axis, line, false, from, to) / (to - from);
        column.area *= grid_sample_width(axis, line, false);
        if (is_pec_wall(axis, line))
            column.edges = 0;
    }
    return column;
}

static void advise_on_move(const struct source *source, const struct footprint *footprint,
                           struct plan *plan) {
    const struct job *job = &plan->job;
    for (int face = 0; face < 6; face++) {
        const int a = face / 2;
        const double x = face % 2 ? source->bounds.high[a] : source->bounds.low[a];
        const double line = grid_line(&job->grid.axes[a], footprint->lines[a][face % 2]);
        if (!job->grid.axes[a].automatic &&
            fabs(line - x) > negligible_move * grid_width_at(&job->grid.axes[a], x)) {
            warn(&plan->warnings, "port_moved", source->path,
                 "port \"%s\" moves to the nearest grid lines: %c = %.6g becomes %.6g %s. Put grid "
                 "lines on it to keep its place",
                 source->name, axis_letter(a), x / job->unit, line / job->unit, job->unit_name);
            return;
        }
    }
}

static bool plan_port(const struct source *source, struct plan *plan, struct error *error) {
    (void)error;
    const struct footprint footprint = footprint_of(source, &plan->job.grid);
    const int64_t *ends = footprint.lines[footprint.axis];
    const int64_t edges = size_mul(column_count(&footprint), ends[1] - ends[0]);
    struct problem_shape *shape = &plan->shape;
    shape->drive_count = size_add(shape->drive_count, edges);
    shape->tap_count = size_add(shape->tap_count, edges);
    shape->interface_cells = size_add(shape->interface_cells, edges);
    shape->signal_count++;
    shape->channel_count++;
    advise_on_move(source, &footprint, plan);
    return true;
}

// A port among the cells of a setup.
struct site {
    const struct source *source;
    struct assembly *assembly;
    struct footprint footprint;
    int64_t column_edges;
    double *lengths; // [column][edge]; 0 for metal
};

struct edge {
    int64_t cell;
    double length;
};

static struct edge edge_at(const struct site *site, const struct column *column, int64_t number) {
    const int along = site->footprint.axis;
    int64_t stored[3];
    for (int a = 0; a < 3; a++)
        stored[a] = grid_stored_index(&site->footprint.grid->axes[a],
                                      column->at[a] + (a == along) * number);
    return (struct edge){assembly_cell(site->assembly, stored),
                         site->lengths[column->number * site->column_edges + number]};
}

static bool measure_edges(struct site *site) {
    const struct footprint *footprint = &site->footprint;
    const int along = footprint->axis;
    for (int64_t k = 0; k < column_count(footprint); k++) {
        const struct column column = column_at(footprint, k);
        for (int64_t e = 0; e < column.edges; e++)
            if (!assembly_is_shorted(site->assembly, edge_at(site, &column, e).cell,
                                     (enum component)along))
                site->lengths[k * site->column_edges + e] =
                    grid_width(&footprint->grid->axes[along], column.at[along] + e);
    }
    return assembly_pool(site->assembly, site->lengths,
                         column_count(footprint) * site->column_edges);
}

static bool at_site(const struct source *source, struct assembly *assembly,
                    bool (*work)(const struct site *site)) {
    struct site site = {.source = source,
                        .assembly = assembly,
                        .footprint = footprint_of(source, &assembly->setup->plan->job.grid)};
    const int64_t *ends = site.footprint.lines[site.footprint.axis];
    site.column_edges = ends[1] - ends[0];
    site.lengths =
        calloc((size_t)(column_count(&site.footprint) * site.column_edges), sizeof *site.lengths);
    const bool ok =
        site.lengths ? measure_edges(&site) && work(&site) : error_no_memory(assembly->error);
    free(site.lengths);
    return ok;
}

// Whether an edge is pec, or conducts so well that its field cannot last a step.
static bool conducts(const struct assembly *assembly, const int64_t at[3], int component) {
    const struct grid *grid = &assembly->setup->plan->job.grid;
    int64_t stored[3];
    for (int a = 0; a < 3; a++) {
        stored[a] = grid_stored_index(&grid->axes[a], at[a]);
        if (stored[a] < 0 || stored[a] >= grid_stored_cells(&grid->axes[a]))
            return false;
    }
    const struct cell_class *class = assembly_class(assembly, assembly_cell(assembly, stored));
    return class && class->keep[component] <= 0;
}

static bool end_is_connected(const struct assembly *assembly, const struct footprint *footprint,
                             const struct column *column, int side) {
    const int along = footprint->axis;
    const struct grid_axis *axis = &footprint->grid->axes[along];
    const int64_t line = footprint->lines[along][side];
    if (is_pec_wall(axis, line) || grid_is_invariant(axis) ||
        (grid_is_periodic(axis) && line == side * axis->cells))
        return true;
    for (int direction = 0; direction < 6; direction++) {
        int64_t at[3] = {column->at[0], column->at[1], column->at[2]};
        at[along] = line;
        at[direction / 2] -= direction % 2;
        if (conducts(assembly, at, direction / 2))
            return true;
    }
    return false;
}

static double gap_length(const struct site *site, const struct column *column) {
    double length = 0;
    for (int64_t e = 0; e < column->edges; e++)
        length += edge_at(site, column, e).length;
    return length;
}

static bool advise_on_contacts(const struct site *site) {
    const struct source *source = site->source;
    bool shorted = false;
    double connected[2] = {0, 0};
    for (int64_t k = 0; k < column_count(&site->footprint); k++) {
        const struct column column = column_at(&site->footprint, k);
        shorted |= gap_length(site, &column) == 0;
        for (int side = 0; side < 2; side++)
            if (end_is_connected(site->assembly, &site->footprint, &column, side))
                connected[side] = 1;
    }
    if (!assembly_pool(site->assembly, connected, 2))
        return false;
    struct warnings *warnings = &site->assembly->setup->warnings;
    if (shorted)
        warn(warnings, "port_shorted", source->path,
             "port \"%s\" is shorted: metal or a pec wall joins its ends. Leave a gap in the metal "
             "for it, and check its \"axis\"",
             source->name);
    else if (connected[0] == 0 || connected[1] == 0)
        warn(warnings, "port_open", source->path,
             "port \"%s\" touches no metal at %s, so it sees an open circuit. Let it span the gap "
             "between two conductors, and check its \"axis\"",
             source->name,
             connected[0] > 0   ? "its \"max\" end"
             : connected[1] > 0 ? "its \"min\" end"
                                : "either end");
    return true;
}

static bool add_resistance(const struct site *site) {
    const struct port *port = site->source->details;
    if (!advise_on_contacts(site))
        return false;
    for (int64_t k = 0; k < column_count(&site->footprint); k++) {
        const struct column column = column_at(&site->footprint, k);
        const double sigma =
            column.share * gap_length(site, &column) / (port->impedance * column.area);
        for (int64_t e = 0; e < column.edges; e++) {
            const struct edge edge = edge_at(site, &column, e);
            if (edge.length > 0 && !assembly_add_conductivity(site->assembly, edge.cell,
                                                              (enum component)port->axis, sigma))
                return false;
        }
    }
    return true;
}

// The source is the current Vs / R across the resistance.
static bool add_current(const struct site *site) {
    const struct source *source = site->source;
    const struct port *port = source->details;
    const enum component component = (enum component)port->axis;
    const double current = source->amplitude * source->waveform.peak / port->impedance;
    int32_t signal;
    if (!assembly_add_signal(site->assembly, &source->waveform, component, &signal))
        return false;
    for (int64_t k = 0; k < column_count(&site->footprint); k++) {
        const struct column column = column_at(&site->footprint, k);
        for (int64_t e = 0; e < column.edges; e++) {
            const struct edge edge = edge_at(site, &column, e);
            if (edge.length > 0 &&
                !assembly_add_current(site->assembly, edge.cell, component, signal,
                                      current * column.share / column.area))
                return false;
        }
    }
    return true;
}

static bool add_voltage(const struct site *site) {
    const double length = port_length(site->source, site->footprint.grid);
    const int32_t channel = (int32_t)site->assembly->setup->problem.channel_count++;
    for (int64_t k = 0; k < column_count(&site->footprint); k++) {
        const struct column column = column_at(&site->footprint, k);
        for (int64_t e = 0; e < column.edges; e++) {
            const struct edge edge = edge_at(site, &column, e);
            const struct tap tap = {edge.cell, site->footprint.axis, channel,
                                    -column.share * edge.length / length};
            if (edge.length > 0 && !assembly_add_tap(site->assembly, &tap))
                return false;
        }
    }
    return true;
}

static bool embed_port(const struct source *source, struct assembly *assembly) {
    return at_site(source, assembly, add_resistance);
}

static bool assemble_port(const struct source *source, struct assembly *assembly) {
    return at_site(source, assembly, add_current);
}

bool port_add_channel(const struct source *source, struct assembly *assembly) {
    return at_site(source, assembly, add_voltage);
}

const struct source_type port_source = {
    .keys = KEYS("min", "max", "axis", "impedance"),
    .details_size = sizeof(struct port),
    .wants_lines = true,
    .may_be_load = true,
    .read = read_port,
    .plan = plan_port,
    .embed = embed_port,
    .assemble = assemble_port,
};
