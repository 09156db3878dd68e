/* The flags of `run` that are not about the target or the selection. */
#pragma once

#include "cli/command.h"
#include "engine/gate/baseline.h"
#include "engine/settings.h"

extern const struct flag run_flags[];

struct run_options {
	const char *baseline_path, *write_baseline;
	long jobs;
	bool json, verbose, tap, fail_fast, by_cause;
	struct run_settings settings;
	enum severity fail_on;
	json_t *labels;
	struct strv without;
	struct baseline baseline;
	struct baseline replaced; /* what --write-baseline will overwrite */
};

/* Free the options even if this fails. */
int run_options_parse(struct run_options *options, const struct args *args, struct error *err);
void run_options_free(struct run_options *options);

/* The `settings` of results.json. */
json_t *run_options_describe(const struct run_options *options);
