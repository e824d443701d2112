// cmocka, with the standard headers that it needs first.
#ifndef AMMON_TESTING_H
#define AMMON_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
// It needs the four above.
#include <cmocka.h>

#endif
