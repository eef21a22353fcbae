// Each Check program defines its suite, and shares one main().
#ifndef FDTD_TESTS_SUPPORT_CHECK_MAIN_H
#define FDTD_TESTS_SUPPORT_CHECK_MAIN_H

#include <check.h>

Suite *test_suite(void);

#endif
