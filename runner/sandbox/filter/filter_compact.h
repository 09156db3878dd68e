/*
 * libseccomp tests each call's number by itself, and the kernel takes time over every instruction whenever a sandbox
 * loads the filter. Neighbouring calls mostly have one answer, so the build has them tested as ranges.
 */
#pragma once

#include <linux/filter.h>
#include <stddef.h>

/* Rewrites the program as one with the same answers, and returns its length. If that is no shorter, nothing changes. */
size_t filter_compact(struct sock_filter *program, size_t length);
