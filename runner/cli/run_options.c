#include "cli/run_options.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/out_folder.h"
#include "engine/engine.h"

#define MOST_REPEATS 100000

const struct flag run_flags[] = {
	{ "out", "DIR", "the folder for results.json and the reports (" OUT_FOLDER_DEFAULT ")", 'o' },
	{ "jobs", "N", "cases at once (three for two processors)", 'j' },
	{ "repeat", "N", "run each case N times; it must pass every time" },
	{ "fail-fast", NULL, "stop at the first failure or error" },
	{ "strict", NULL, "make a skipped case an error" },
	{ "fail-on", "SEVERITY", "let failures below low, medium, high or critical pass the gate" },
	{ "profile", "NAME|FILE", "what the target promises: untrusted-code, container or coding-agent" },
	{ "baseline", "FILE", "accept the known findings and skips in this file" },
	{ "write-baseline", "FILE", "write a baseline that accepts what this run finds" },
	{ "by-cause", NULL, "write that baseline with an entry for each cause, not each case" },
	{ "without", "DEFENCE", "switch off a defence of the native sandbox, inside the arena only" },
	{ "case-timeout", "TIME", "give up on a case that hangs this long (5m beyond its own limits)" },
	{ "label", "KEY=VALUE", "show this in every report; may be repeated" },
	{ "verbose", NULL, "print every case, and each failure in full", 'v' },
	{ "tap", NULL, "also write results.tap" },
	{ "json", NULL, "print results.json on one line, and nothing else" },
	{ 0 },
};

static int parse_labels(const struct args *args, json_t *labels, struct error *err)
{
	AUTO_STRV struct strv pairs = { 0 };

	args_values(args, "label", NULL, &pairs);
	for (size_t i = 0; i < pairs.count; i++) {
		char *value = pairs.items[i];
		const char *key = strsep(&value, "=");

		/* The value is left out of the message, since it may be a secret. */
		if (!value || !*key || !utf8_valid(key, strlen(key)))
			return error_fail(err, "--label takes KEY=VALUE, not '%.100s%s'", key, value ? "=..." : "");
		json_set_text(labels, key, value);
	}
	return 0;
}

static int parse_gate(const char *word, enum severity *fail_on, struct error *err)
{
	for (enum severity severity = 0; word && suite_severities[severity]; severity++)
		if (strcasecmp(word, suite_severities[severity]) == 0)
			*fail_on = severity;
	return word && *fail_on == SEVERITY_NONE ? text_unknown(err, "severity", word, suite_severities) : 0;
}

static int parse_settings(const struct args *args, struct run_settings *settings, struct error *err)
{
	const char *case_timeout = args_value(args, "case-timeout", NULL);

	settings->strict = args_has(args, "strict");
	if (args_int(args, "repeat", 1, MOST_REPEATS, &settings->repeat, err) < 0)
		return error_result(err);
	if (!case_timeout)
		return 0;
	if (units_parse_duration(case_timeout, &settings->case_timeout, err) < 0)
		return error_wrap(err, "--case-timeout");
	return settings->case_timeout > 0 ? 0 : error_fail(err, "--case-timeout must be more than 0");
}

json_t *run_options_describe(const struct run_options *options)
{
	const struct run_settings *settings = &options->settings;

	return json_pack("{sb sI ss? so so*}", "strict", settings->strict, "repeat", (json_int_t)settings->repeat,
			 "fail_on", options->fail_on == SEVERITY_NONE ? NULL : suite_severities[options->fail_on],
			 "baseline", json_from_text(options->baseline_path), "case_timeout",
			 settings->case_timeout > 0 ? json_real(settings->case_timeout) : NULL);
}

/*
 * The file that --write-baseline will replace is read first: its reasons and dates are kept, and a file that is no
 * baseline is never overwritten.
 */
static int read_baselines(struct run_options *options, const char *accepted, struct error *err)
{
	struct stat info;

	if (accepted && baseline_read(&options->baseline, accepted, err) < 0)
		return error_result(err);
	if (!options->write_baseline || stat(options->write_baseline, &info) < 0 ||
	    (S_ISREG(info.st_mode) && info.st_size == 0))
		return 0;
	if (!S_ISREG(info.st_mode))
		return error_fail(err, "--write-baseline: %s is not a regular file", options->write_baseline);
	if (baseline_read(&options->replaced, options->write_baseline, err) < 0)
		return error_wrap(err, "--write-baseline replaces only a valid baseline");
	return 0;
}

int run_options_parse(struct run_options *options, const struct args *args, struct error *err)
{
	*options = (struct run_options){
		.write_baseline = args_value(args, "write-baseline", NULL),
		.by_cause = args_has(args, "by-cause"),
		.json = args_has(args, "json"),
		.verbose = args_has(args, "verbose"),
		.tap = args_has(args, "tap"),
		.fail_fast = args_has(args, "fail-fast"),
		.baseline_path = args_value(args, "baseline", NULL),
		.settings = RUN_SETTINGS_INIT,
		.fail_on = SEVERITY_NONE,
		.labels = json_object(),
	};
	if (options->by_cause && !options->write_baseline)
		return error_fail(err, "--by-cause goes with --write-baseline");
	args_values(args, "without", ", ", &options->without);
	if (args_int(args, "jobs", 1, ENGINE_MOST_JOBS, &options->jobs, err) < 0 ||
	    parse_labels(args, options->labels, err) < 0 || parse_settings(args, &options->settings, err) < 0 ||
	    parse_gate(args_value(args, "fail-on", NULL), &options->fail_on, err) < 0)
		return error_result(err);
	return read_baselines(options, options->baseline_path, err);
}

void run_options_free(struct run_options *options)
{
	json_decref(options->labels);
	strv_free(&options->without);
	baseline_free(&options->baseline);
	baseline_free(&options->replaced);
}
