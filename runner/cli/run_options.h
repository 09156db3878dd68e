/* The flags of `run` that are not about the target or the selection. */
#pragma once

#include "cli/command.h"
#include "engine/baseline.h"

extern const struct flag run_flags[];

struct run_options {
	const char *write_baseline;
	long jobs;
	bool json, verbose, tap, fail_fast, by_cause;
	json_t *settings, *labels; /* as in results.json */
	struct strv without;
	struct baseline baseline;
	struct baseline replaced; /* what --write-baseline will overwrite */
};

/* Free the options even if this fails. */
int run_options_parse(struct run_options *options, const struct args *args, struct error *err);
void run_options_free(struct run_options *options);
