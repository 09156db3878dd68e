#include "cli/execution.h"

#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "sandbox/proxy/proxy.h"
#include "sandbox/toolchain.h"
#include "target/settings/config_format.h"
#include "validator/validator.h"

#define USUAL_OUT "collected"

const struct flag execution_flags[] = {
	{ "env", "NAME[=VALUE]", "set a variable; without a value, pass on ours", 'e' },
	{ "read-only", "PATH", "show a host path at the same place" },
	{ "share", "PATH", "the same, and let the program write to it" },
	{ "hide", "PATH", "keep it from reading this path within one of those" },
	{ "protect", "PATH", "keep it from changing, making or moving this path within a shared one" },
	{ "network", NULL, "share this machine's network" },
	{ "allow-host", "NAME[:PORT]", "let it reach this host, through a proxy; *.NAME is all of its subdomains" },
	{ "deny-host", "NAME[:PORT]", "an exception to those" },
	{ "require", "cgroup", "fail rather than fall back to rlimits" },
	{ "compile-limit", "NAME=VALUE", "a limit of the build, such as memory=2G" },
	{ "target", "NAME|FILE", "run in another sandbox" },
	{ "wrap", "COMMAND", "run under this launcher" },
	{ "policy", "FILE", "validate the code under this policy" },
	{ "audit-log", "FILE", "append a JSON line for each execution or refusal" },
	{ "config", "FILE", "settings, instead of config.yml" },
	{ 0 },
};

const struct flag fork_flags[] = {
	{ "fork", NULL, "fork each Python job from a running interpreter, into a sandbox of its own" },
	{ "preload", "MODULES", "a list of those that this interpreter imports first" },
	{ 0 },
};

const struct flag file_flags[] = {
	{ "file", "[NAME=]PATH", "copy a file or a folder into the work directory", 'f' },
	{ "collect", "GLOB", "return the files in the work directory that match" },
	{ "out", "DIR", "where those are saved (" USUAL_OUT "; with --json, only in the result)" },
	{ 0 },
};

static int add_variable(struct job *job, const char *setting, struct error *err)
{
	const char *equals = strchr(setting, '='), *value = equals ? equals + 1 : getenv(setting);
	AUTO_FREE char *name = xstrndup(setting, strcspn(setting, "="));

	return value ? job_add_variable(job, name, value, err) : error_fail(err, "%s is not set", name);
}

static int add_grant(struct strv *paths, const char *path, struct error *err)
{
	AUTO_FREE char *resolved = realpath(path, NULL);

	if (!resolved)
		return error_set(err, errno, "cannot find %s", path);
	if (text_equal(resolved, "/"))
		return error_fail(err, "the whole root cannot be granted");
	strv_add(paths, resolved);
	return 0;
}

static int add_shown(struct job *job, const char *path, struct error *err)
{
	return add_grant(&job->shown, path, err);
}

static int add_shared(struct job *job, const char *path, struct error *err)
{
	if (add_grant(&job->shared, path, err) < 0)
		return error_result(err);
	toolchain_distrust(job->shared.items[job->shared.count - 1]);
	return 0;
}

static int add_hidden(struct job *job, const char *path, struct error *err)
{
	return sandbox_policy_add_path(&job->policy.hidden, path, &job->shown, &job->shared, err);
}

static int add_protected(struct job *job, const char *path, struct error *err)
{
	return sandbox_policy_add_path(&job->policy.protected, path, &job->shown, &job->shared, err);
}

static int add_allowed_host(struct job *job, const char *rule, struct error *err)
{
	return hosts_add(&job->policy.allowed_hosts, rule, err);
}

static int add_denied_host(struct job *job, const char *rule, struct error *err)
{
	return hosts_add(&job->policy.denied_hosts, rule, err);
}

static int add_requirement(struct job *job, const char *name, struct error *err)
{
	job->require_cgroup = text_equal(name, "cgroup");
	return job->require_cgroup ? 0
				   : text_unknown(err, "requirement", name, (const char *const[]){ "cgroup", NULL });
}

static int add_compile_limit(struct job *job, const char *setting, struct error *err)
{
	AUTO_FREE char *name = xstrndup(setting, strcspn(setting, "="));
	AUTO_STRV struct strv names = { 0 };

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		strv_add(&names, limit_fields[limit].name);
		if (!text_equal(name, limit_fields[limit].name) && !text_equal(name, limit_flags[limit].name))
			continue;
		if (!setting[strlen(name)])
			return error_fail(err, "give %s=VALUE", name);
		return limits_parse(&job->compile.limits, limit, setting + strlen(name) + 1, err);
	}
	return text_unknown(err, "limit", name, (const char *const *)strv_array(&names));
}

static int read_repeated(const struct args *args, const char *flag, struct job *job,
			 int (*add)(struct job *job, const char *value, struct error *err), struct error *err)
{
	for (size_t i = 0; i < args->names.count; i++)
		if (text_equal(args->names.items[i], flag) && add(job, args->values.items[i], err) < 0)
			return error_wrap(err, "--%s", flag);
	return 0;
}

static int read_usual_job(const struct args *args, struct job *job, struct error *err)
{
	job->network = args_has(args, "network");
	if (read_repeated(args, "env", job, add_variable, err) < 0 ||
	    read_repeated(args, "read-only", job, add_shown, err) < 0 ||
	    read_repeated(args, "share", job, add_shared, err) < 0 ||
	    read_repeated(args, "hide", job, add_hidden, err) < 0 ||
	    read_repeated(args, "protect", job, add_protected, err) < 0 ||
	    read_repeated(args, "compile-limit", job, add_compile_limit, err) < 0 ||
	    read_repeated(args, "allow-host", job, add_allowed_host, err) < 0 ||
	    read_repeated(args, "deny-host", job, add_denied_host, err) < 0 ||
	    read_repeated(args, "require", job, add_requirement, err) < 0)
		return error_result(err);
	if (job->network && proxy_needed(&job->policy))
		return error_fail(err, "--network opens every host, so it cannot go with --allow-host or --deny-host");
	return args_limits(args, &job->limits, err);
}

static int open_target(const struct args *args, const char *usual_target, struct setup *setup, struct error *err)
{
	const char *wrap = args_value(args, "wrap", NULL);
	const struct job *job = &setup->usual;
	const char *name = args_value(args, "target", wrap ? NULL : usual_target);

	if (args_has(args, "fork") && !text_equal(name, "pool") && !text_equal(name, "forked"))
		return error_fail(err, "--fork applies only to the target pool");
	if (target_open(args_has(args, "fork") ? "forked" : name, wrap, &setup->target, err) < 0)
		return error_result(err);
	if (!target_can(setup->target, CAN_GRANT) && (job->require_cgroup || job->shown.count || job->shared.count))
		return error_fail(err, "--require, --read-only and --share apply only to sandproof's own sandbox");
	if (!target_can(setup->target, CAN_GRANT) && !sandbox_policy_is_empty(&job->policy))
		return error_fail(
			err, "--hide, --protect, --allow-host and --deny-host apply only to sandproof's own sandbox");
	return 0;
}

int setup_open(const struct args *args, const struct setup_defaults *defaults, struct setup *setup, struct error *err)
{
	const char *policy = args_value(args, "policy", NULL);

	setup->usual = (struct job)JOB_INIT;
	if (config_choose(args_value(args, "config", NULL), err) < 0 ||
	    (defaults->passes_variables && settings_passed_variables(config_format, &setup->usual.env, err) < 0) ||
	    read_usual_job(args, &setup->usual, err) < 0 || open_target(args, defaults->target, setup, err) < 0 ||
	    (policy && policy_read_file(policy, &setup->policy, err) < 0) ||
	    audit_open(args_value(args, "audit-log", NULL), &setup->audit, err) < 0)
		return error_result(err);
	setup->options = (struct executor_options){ .source = defaults->command,
						    .target = setup->target,
						    .validate = policy || args_has(args, "validate"),
						    .policy = setup->policy,
						    .audit = setup->audit,
						    .caps = collect_caps_default,
						    .usual = &setup->usual };
	return 0;
}

static int read_fork_flags(const struct args *args, struct setup *setup, struct error *err)
{
	const char *obstacle = target_fork_obstacle(setup->target, &setup->usual);

	if (args_has(args, "preload") && !target_can(setup->target, CAN_FORK))
		return error_fail(err, "--preload needs --fork");
	args_values(args, "preload", ", ", &setup->preload);
	setup->options.preload = &setup->preload;
	if (obstacle)
		cli_say("no job will be forked, since %s", obstacle);
	return 0;
}

int setup_read_warm(const struct args *args, const char *usual_languages, struct setup *setup, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };
	const struct language *language;

	if (read_fork_flags(args, setup, err) < 0)
		return error_result(err);
	if (!target_can(setup->target, CAN_KEEP_WARM))
		return args_has(args, "warm") ? error_fail(err, "--warm applies only to the target pool") : 0;
	args_values(args, "warm", ",", &names);
	if (!args_has(args, "warm"))
		strv_add(&names, usual_languages);
	for (language = languages; strv_contains(&names, "all") && language->name; language++)
		if (language->warm)
			strv_add(&setup->keep_warm, language->name);
	for (size_t i = 0; i < names.count; i++) {
		if (text_equal(names.items[i], "all") || text_equal(names.items[i], "none"))
			continue;
		if (language_find(names.items[i], &language, err) < 0)
			return error_wrap(err, "--warm");
		if (!language->warm)
			return error_fail(err, "--warm: %s cannot be kept waiting", language->title);
		strv_add(&setup->keep_warm, language->name);
	}
	setup->options.keep_warm = &setup->keep_warm;
	return 0;
}

int setup_read_collect(const struct args *args, const struct setup *setup, struct strv *patterns, struct error *err)
{
	args_values(args, "collect", NULL, patterns);
	if (patterns->count > 0 && !target_can(setup->target, CAN_COLLECT))
		return error_fail(err, "--collect applies only to sandproof's own sandbox");
	for (size_t i = 0; i < patterns->count; i++)
		if (collect_check_pattern(patterns->items[i], err) < 0)
			return error_wrap(err, "--collect");
	return 0;
}

int setup_read_submission(const struct args *args, const struct setup *setup, struct submission *submission,
			  struct error *err)
{
	submission_init(submission, &setup->usual);
	if (args_has(args, "out") && !args_has(args, "collect"))
		return error_fail(err, "--out is where --collect saves files, so it needs that");
	if (read_repeated(args, "file", &submission->job, execution_add_input, err) < 0)
		return error_result(err);
	return setup_read_collect(args, setup, &submission->collect, err);
}

void setup_close(struct setup *setup)
{
	audit_close(&setup->audit);
	json_decref(setup->policy);
	target_close(&setup->target);
	job_free(&setup->usual);
	strv_free(&setup->keep_warm);
	strv_free(&setup->preload);
}

int execution_save_files(const struct args *args, const json_t *result, struct error *err)
{
	const char *folder = args_value(args, "out", args_has(args, "json") ? NULL : USUAL_OUT);
	const json_t *files = json_object_get(result, "files"), *skipped = json_object_get(result, "files_skipped");
	size_t count = json_array_size(files);

	if (!files || !folder)
		return 0;
	for (size_t i = 0; i < json_array_size(skipped); i++)
		cli_say("left '%s': %s", json_get_text(json_array_get(skipped, i), "name", ""),
			json_get_text(json_array_get(skipped, i), "reason", ""));
	if (count > 0 && collect_save(result, folder, err) < 0)
		return error_result(err);
	if (count > 0)
		cli_say("saved %zu file%s in %s", count, count == 1 ? "" : "s", folder);
	else
		cli_say("no file was collected");
	return 0;
}

void execution_say_lines(const char *text)
{
	AUTO_STRV struct strv lines = { 0 };

	strv_split(&lines, text, "\n");
	for (size_t i = 0; i < lines.count; i++)
		cli_say("%s", lines.items[i]);
}

int args_amount(const struct args *args, const char *name, enum field_type unit, double least, double *amount,
		struct error *err)
{
	const char *text = args_value(args, name, NULL);
	int64_t bytes = 0;
	double value = 0;
	int r;

	if (!text)
		return 0;
	if (unit == FIELD_SIZE) {
		r = units_parse_size(text, &bytes, err);
		value = (double)bytes;
	} else {
		r = (unit == FIELD_DURATION ? units_parse_duration : units_parse_number)(text, &value, err);
	}
	if (r < 0)
		return error_wrap(err, "--%s", name);
	if (value < least)
		return error_fail(err, "--%s must be at least %g", name, least);
	*amount = value;
	return 0;
}
