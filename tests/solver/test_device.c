// The choice of an engine on a card that this test pretends, and the host's limits.
#include "common/checked.h"
#include "solver/device.h"
#include "solver/host.h"
#include "tests/support/check_main.h"

static const struct choice {
    enum precision precision;
    bool force_sweep;
    const char *refusals[ENGINE_KINDS]; // error codes
    enum engine_kind last_tried;
} choices[] = {
    {PRECISION_SINGLE, false, {0}, ENGINE_CUDA_SWEEP},
    {PRECISION_DOUBLE, false, {0}, ENGINE_CUDA_TWO_PASS},
    {PRECISION_DOUBLE, true, {0}, ENGINE_CUDA_TWO_PASS},
    {PRECISION_SINGLE, false, {[ENGINE_CUDA_SWEEP] = "device_memory"}, ENGINE_CUDA_TWO_PASS},
    {PRECISION_SINGLE, false, {[ENGINE_CUDA_SWEEP] = "unsupported"}, ENGINE_CUDA_TWO_PASS},
    {PRECISION_SINGLE, false, {[ENGINE_CUDA_SWEEP] = "device_fault"}, ENGINE_CUDA_SWEEP},
    {PRECISION_SINGLE, true, {[ENGINE_CUDA_SWEEP] = "device_memory"}, ENGINE_CUDA_SWEEP},
    {PRECISION_SINGLE, false, {NULL, "device_memory", "unsupported"}, ENGINE_CUDA_TWO_PASS},
};

static const struct choice *choice;

// The linker puts it in the place of engine_create.
struct engine *pretend_engine_create(const struct problem *problem,
                                     const struct engine_options *options,
                                     struct error *error) __asm__("__wrap_engine_create");

struct engine *pretend_engine_create(const struct problem *problem,
                                     const struct engine_options *options, struct error *error) {
    static int engine;
    ck_assert_int_eq(problem->precision, choice->precision);
    if (!choice->refusals[options->kind])
        return (struct engine *)&engine;
    error_format(error, choice->refusals[options->kind], "", "refused");
    return NULL;
}

START_TEST(takes_the_sweep_where_it_can) {
    choice = &choices[_i];
    const struct device device = {
        .id = "cuda0",
        .is_cuda = true,
        .options.kind = choice->force_sweep ? ENGINE_CUDA_SWEEP : ENGINE_CPU,
    };
    const struct problem problem = {.precision = choice->precision};
    enum engine_kind kind;
    struct error error;
    const struct engine *engine = device_create_engine(&device, &problem, &kind, &error);
    ck_assert_int_eq(kind, choice->last_tried);
    ck_assert_pstr_eq(engine ? NULL : error.code, choice->refusals[kind]);
}

START_TEST(obeys_the_tightest_control_group) {
    const struct host host = host_describe(_i ? HOSTS "/cgroup2" : HOSTS "/cgroup1");
    ck_assert_int_eq(host.cores, 1);
    ck_assert_int_eq(host.memory_bytes, 64 << 20);
    ck_assert_str_eq(host.cpu_name, _i ? "Example CPU @ 2.00GHz" : "CPU");
}

Suite *test_suite(void) {
    TCase *tests = tcase_create("device");
    tcase_add_loop_test(tests, takes_the_sweep_where_it_can, 0, COUNT_OF(choices));
    tcase_add_loop_test(tests, obeys_the_tightest_control_group, 0, 2);
    Suite *suite = suite_create("device");
    suite_add_tcase(suite, tests);
    return suite;
}
