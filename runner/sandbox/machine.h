/*
 * What the sandbox tells programs about the machine: its own limits, and nothing of the host. Runtimes size their heaps
 * and pools from this, and `ps`, `free` and `uptime` need it.
 */
#pragma once

#include "sandbox/files/mounts.h"
#include "sandbox/sandbox.h"

/* Adds a /proc with the program's processes, and a made-up meminfo, cpuinfo, stat, uptime and loadavg. */
void machine_plan_proc(const struct limits *limits, struct mount_plan *mounts);

/* Adds NAME=VALUE settings for the runtimes that would not work otherwise, and that nothing else can reach. */
void machine_add_variables(const struct sandbox_spec *spec, struct strv *settings);
