// How seldom the Fourier sums sample. That they do not alias is tested with the physics.
#include "tests/model/support.h"

static const struct {
    const char *waveform;
    double monitored;
    double top;    // where its spectrum has fallen to 1e-6 of its peak
    bool has_mean; // its static field is then measured above that
} bands[] = {
    {"'type': 'ricker', 'frequency': 1e9", 2e9, 4.2e9, false},
    {"'type': 'ricker', 'frequency': 1e8", 1e8, 4.2e8, false},
    {"'type': 'gaussian', 'width': 1e-10", 1e9, 1.18e10, true},
    {"'type': 'pulse', 'fmin': 1e9, 'fmax': 7e9", 6e9, 1.13e10, false},
    {"'type': 'pulse', 'fmin': 5.9e9, 'fmax': 6.1e9", 6e9, 6.24e9, false},
};

// In hertz.
static double sampling_rate(const char *waveform, double monitored) {
    struct setup *setup = make_setup(
        "{'units': 'mm', 'grid': {'size': [10, 0, 0], 'cell': 0.1}, 'run': {'steps': 200000},"
        " 'sources': [{'type': 'dipole', 'at': [5, 0, 0], 'component': 'Ez', 'waveform': {%s}}],"
        " 'monitors': [{'name': 's', 'type': 'spectrum', 'frequencies': [%g]}]}",
        waveform, monitored);
    const double rate = 1 / ((double)setup->problem.sums[0].every * setup->plan->dt);
    drop_setup(setup);
    return rate;
}

START_TEST(the_rate_is_little_more_than_the_band_needs) {
    const double needed =
        (bands[_i].has_mean ? bands[_i].top : bands[_i].monitored) + bands[_i].top;
    const double rate = sampling_rate(bands[_i].waveform, bands[_i].monitored);
    ck_assert_msg(rate >= needed && rate < 1.15 * needed, "%g Hz, for %g", rate, needed);
}
END_TEST

START_TEST(a_jump_is_summed_at_every_step) {
    const double rate = sampling_rate("'type': 'samples', 'dt': 1e-11, 'values': [1, -1]", 1e9);
    ck_assert_double_gt(rate, 3e12);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("sampling");
    TCase *tests = tcase_create("sampling");
    tcase_add_loop_test(tests, the_rate_is_little_more_than_the_band_needs, 0, COUNT_OF(bands));
    tcase_add_test(tests, a_jump_is_summed_at_every_step);
    suite_add_tcase(suite, tests);
    return suite;
}
