#include "tests/support/check_main.h"

#include <stdlib.h>

int main(void) {
    // Check's default of 4 s is too tight under sanitizers; meson's timeout catches a hang.
    if (setenv("CK_DEFAULT_TIMEOUT", "600", 0) != 0)
        return EXIT_FAILURE;
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    const int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
