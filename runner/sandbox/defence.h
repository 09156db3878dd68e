/* The defences of the native sandbox, each of which `mutate` can switch off inside an arena. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t defence_set;
