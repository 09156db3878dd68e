/* Which system calls the sandbox allows. The build compiles this once; at run time only `mutate` and a policy do. */
#pragma once

#include <stdint.h>

#include "sandbox/defence.h"

#define FILTER_DEFENCES (DEFENCE_BIT(DEFENCE_SECCOMP_LISTENER + 1) - DEFENCE_BIT(DEFENCE_SECCOMP_ARCH))

/* Writes the BPF program for a libseccomp architecture token to `fd`. Returns a negative errno. */
int filter_policy_export(uint32_t architecture, defence_set without, int fd);

/* Likewise, the programs for filter_prepare_parent and the two that follow it, on this machine. */
int filter_policy_export_parent(defence_set without, int fd);
int filter_policy_export_handover(int fd);
int filter_policy_export_proxy(int fd);
