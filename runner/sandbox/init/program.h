/* What init does once it is confined: it starts the program, reaps orphans and reports to the supervisor. */
#pragma once

#include <signal.h>

#include "sandbox/init/init.h"

/*
 * Returns -1 and sets errno if the program cannot start. Returns 0 only in the program of a forked sandbox, which gets
 * the signal mask `inherited`.
 */
int program_run(struct launch *launch, const sigset_t *inherited);
