/* Questions about a launcher that take a command to answer. For an arena target, that command runs in an arena too. */
#pragma once

#include "base/buf.h"
#include "target/target.h"

/* The first line that the target's `version_command` prints, or NULL if it has none or that fails. The caller frees it.
 */
char *inquire_version(const struct target *target, int cancel_fd);

/*
 * Appends what a launcher said when it failed to start: the beginning and the end, if it is long. If that names files
 * which this machine has and the arena lacks, it adds how to show them there.
 */
void inquire_into_failure(const struct target *target, const char *said, int cancel_fd, struct buf *out);
