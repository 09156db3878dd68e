/* The programs in checkers/, which the build turns into strings. */
#pragma once

extern const char checker_py[], checker_cjs[];
