// A port's circuit, in the cells of a setup. Column k has the share s_k of the port's cross
// section, and is a source Vs behind a resistance R / s_k that is spread evenly along it. With V
// the mean of the columns' voltages by the same shares, the port's current is exactly (Vs - V) / R.
//
// That is the current through the resistance, taken at the same time as V, so the ports of a
// passive structure are passive and reciprocal to rounding. The field between the port's ends
// counts as a part of the structure: on a line's feed it is that line's own capacitance.
#include "model/assemble/assembly.h"
#include "model/sources/port_footprint.h"

#include <stdlib.h>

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
    for (int64_t k = 0; k < footprint_columns(footprint); k++) {
        const struct column column = footprint_column(footprint, k);
        for (int64_t e = 0; e < column.edges; e++)
            if (!assembly_is_shorted(site->assembly, edge_at(site, &column, e).cell,
                                     (enum component)along))
                site->lengths[k * site->column_edges + e] =
                    grid_width(&footprint->grid->axes[along], column.at[along] + e);
    }
    return assembly_pool(site->assembly, site->lengths,
                         footprint_columns(footprint) * site->column_edges);
}

static bool at_site(const struct source *source, struct assembly *assembly,
                    bool (*work)(const struct site *site)) {
    struct site site = {.source = source,
                        .assembly = assembly,
                        .footprint = footprint_of(source, &assembly->setup->plan->job.grid)};
    const int64_t *ends = site.footprint.lines[site.footprint.axis];
    site.column_edges = ends[1] - ends[0];
    site.lengths = calloc((size_t)(footprint_columns(&site.footprint) * site.column_edges),
                          sizeof *site.lengths);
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
    if (grid_is_pec_wall(axis, line) || grid_is_invariant(axis) ||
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
    for (int64_t k = 0; k < footprint_columns(&site->footprint); k++) {
        const struct column column = footprint_column(&site->footprint, k);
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
    for (int64_t k = 0; k < footprint_columns(&site->footprint); k++) {
        const struct column column = footprint_column(&site->footprint, k);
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
    for (int64_t k = 0; k < footprint_columns(&site->footprint); k++) {
        const struct column column = footprint_column(&site->footprint, k);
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
    for (int64_t k = 0; k < footprint_columns(&site->footprint); k++) {
        const struct column column = footprint_column(&site->footprint, k);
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

bool embed_port(const struct source *source, struct assembly *assembly) {
    return at_site(source, assembly, add_resistance);
}

bool assemble_port(const struct source *source, struct assembly *assembly) {
    return at_site(source, assembly, add_current);
}

bool port_add_channel(const struct source *source, struct assembly *assembly) {
    return at_site(source, assembly, add_voltage);
}
