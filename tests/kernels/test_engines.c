// The engines against a plain reference and against each other, on seeded random problems.
// It is linked twice: with the emulator, and with CUDA itself for a host that has a card.
// FDTD_TEST_SEEDS and FDTD_TEST_CELLS ask for more problems and larger ones.
#include "tests/kernels/outcome.h"
#include "tests/support/check_main.h"

#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 26 };

static long setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static const char *describe(int seed, const struct problem *problem,
                            const struct engine_options *options) {
    static char label[160];
    (void)snprintf(label, sizeof label,
                   "seed %d, %ld x %ld x %ld, %s, rows along %d, %d steps a pass", seed,
                   problem->axes[0].cells, problem->axes[1].cells, problem->axes[2].cells,
                   engine_kind_name(options->kind), options->row_axis, options->steps_per_pass);
    return label;
}

static struct engine_options random_options(struct random *random, enum engine_kind kind) {
    return (struct engine_options){
        .kind = kind,
        .cpu_threads = 1 + (int)random_below(random, 3),
        .row_axis = random_below(random, 2) ? 0 : 1 + (int)random_below(random, 3),
        .planes_per_segment = random_below(random, 2) ? 0 : 3 + (int)random_below(random, 40),
    };
}

START_TEST(engines_solve_the_stated_equations) {
    struct random random = {(uint64_t)_i};
    const enum precision precision = _i % 2 ? PRECISION_DOUBLE : PRECISION_SINGLE;
    struct problem problem = random_problem(&random, 3000, precision);
    struct outcome want = reference_outcome(&problem, STEPS);
    for (enum engine_kind kind = ENGINE_CPU; kind <= ENGINE_CUDA_TWO_PASS; kind++) {
        const struct engine_options options = random_options(&random, kind);
        struct outcome got;
        ck_assert(engine_outcome(&got, &problem, &options, STEPS, &random));
        for (enum part part = FIELDS; part < PARTS; part++)
            assert_agree(&got, &want, part, precision == PRECISION_DOUBLE ? 1e-13 : 1e-5,
                         describe(_i, &problem, &options));
        outcome_release(&got);
    }
    outcome_release(&want);
    problem_release(&problem);
}
END_TEST

static bool compare(int seed, const struct problem *problem, const struct engine_options *options,
                    const struct outcome *want, struct random *random) {
    struct outcome got;
    if (!engine_outcome(&got, problem, options, STEPS, random))
        return false;
    const char *label = describe(seed, problem, options);
    assert_agree(&got, want, FIELDS, 0, label);
    assert_agree(&got, want, CHANNELS, 0, label);
    // A card and a CPU may round a sine differently, and energy is summed in the layout's order.
    assert_agree(&got, want, SUMS, options->kind == ENGINE_CPU ? 1e-14 : 0, label);
    assert_agree(&got, want, ENERGY, 1e-12, label);
    outcome_release(&got);
    return true;
}

START_TEST(every_engine_and_tile_gives_the_bits_of_two_pass) {
    struct random random = {1000 + (uint64_t)_i};
    struct problem problem =
        random_problem(&random, setting("FDTD_TEST_CELLS", 10000), PRECISION_SINGLE);
    struct engine_options options = random_options(&random, ENGINE_CUDA_TWO_PASS);
    struct outcome want;
    ck_assert(engine_outcome(&want, &problem, &options, STEPS, &random));

    options = random_options(&random, ENGINE_CPU);
    ck_assert(compare(_i, &problem, &options, &want, &random));
    options = random_options(&random, ENGINE_CUDA_SWEEP);
    options.steps_per_pass = 1 + _i % 4;
    if (_i % 5 == 0 || !compare(_i, &problem, &options, &want, &random)) {
        // The least shared memory that any card has must do for every problem.
        options.steps_per_pass = 0;
        options.shared_memory_cap = 64 * 1024;
        ck_assert(compare(_i, &problem, &options, &want, &random));
    }
    outcome_release(&want);
    problem_release(&problem);
}
END_TEST

// Small random grids seldom have a tile that is clear of every edge, or a segment of full length.
START_TEST(plain_tiles_and_long_segments_give_the_bits_of_two_pass) {
    static const int64_t extents[][3] = {{126, 25, 22}, {5, 3, 700}};
    struct random random = {2000 + (uint64_t)_i};
    struct problem problem = empty_problem(extents[_i % 2]);
    random_fill(&random, &problem, true);
    struct engine_options options = {.kind = ENGINE_CUDA_TWO_PASS};
    struct outcome want;
    ck_assert(engine_outcome(&want, &problem, &options, STEPS, &random));
    options = (struct engine_options){.kind = ENGINE_CUDA_SWEEP,
                                      .row_axis = 1,
                                      .steps_per_pass = 4 - _i / 2,
                                      .planes_per_segment = 1000};
    ck_assert(compare(_i, &problem, &options, &want, &random));
    outcome_release(&want);
    problem_release(&problem);
}
END_TEST

Suite *test_suite(void) {
    const int seeds = (int)setting("FDTD_TEST_SEEDS", 12);
    TCase *cases = tcase_create("engines");
    tcase_add_loop_test(cases, engines_solve_the_stated_equations, 0, seeds);
    tcase_add_loop_test(cases, every_engine_and_tile_gives_the_bits_of_two_pass, 0, seeds);
    tcase_add_loop_test(cases, plain_tiles_and_long_segments_give_the_bits_of_two_pass, 0,
                        seeds > 32 ? 8 : 2);
    Suite *suite = suite_create("engines");
    suite_add_tcase(suite, cases);
    return suite;
}
