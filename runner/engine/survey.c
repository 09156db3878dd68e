#include "engine/survey.h"

#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "config.h"
#include "engine/inquiry.h"
#include "probe/setup.h"
#include "sandbox/toolchain.h"
#include "target/command/launcher.h"

#define SURVEY_SECONDS 120 /* a first start may have to fetch an image */

static json_t *host_interpreters(void)
{
	json_t *found = json_object();
	struct error absent;

	for (const struct language *language = languages; language->name; language++) {
		AUTO_TOOLCHAIN struct toolchain toolchain = { 0 };

		toolchain_for_language(language, &toolchain, &absent);
		json_set_text(found, language->name, toolchain.program);
	}
	return found;
}

/* Takes `tools`, which replace those that the target file named. */
static void set_tools(struct target_definition *definition, json_t *tools)
{
	json_decref(TAKE_VALUE(definition->languages, tools));
}

/* The enforcement of an ordinary `exec`, which probes inside the arena must then meet too. */
static int try_own(struct target *target, struct error *err)
{
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;

	strv_add(&job.args, "true");
	if (target_run(target, &job, &(struct exec_io)EXEC_IO_INIT, &result, err) < 0)
		return error_result(err);
	if (result.status != EXEC_OK)
		return error_fail(err, "'true' failed in it: %.1000s", buf_text(&result.err));

	json_auto_t *shown = exec_result_to_json(&result);
	struct target_definition *definition = &target->definition;

	definition->enforcement = json_incref(json_object_get(shown, "enforcement"));
	set_tools(definition, host_interpreters());
	definition->git = access("/usr/bin/git", X_OK) == 0;
	definition->version = xstrdup(SANDPROOF_VERSION);
	return 0;
}

static int make_job(const struct target *target, const char *nonce, struct job *job, struct error *err)
{
	AUTO_FREE char *path = paths_bundled(BUNDLE_PAYLOADS, "bash/survey.sh");

	job->language = language_named("bash");
	strv_add(&job->args, nonce);
	for (const struct language *language = languages; language->name; language++) {
		const char *chosen = definition_tool(&target->definition, language);
		AUTO_STRV struct strv entry = { 0 };

		strv_add(&entry, language->name);
		if (chosen)
			strv_add(&entry, chosen);
		else
			launcher_candidates(target, language, &entry);
		strv_add_owned(&job->args, strv_join(&entry, ":"));
	}
	if (limits_from_json(&job->limits, target->definition.limits, err) < 0)
		return error_result(err);
	if (target->placement != PLACEMENT_ARENA)
		job->limits.of[LIMIT_TIMEOUT] = SURVEY_SECONDS;
	return file_read(path, MIB, &job->code, err);
}

static int run_survey(struct target *target, const struct job *job, int cancel_fd, struct observation *seen,
		      struct error *err)
{
	struct target with_sh = *target;
	json_auto_t *shell =
		json_pack("{ss}", "bash", definition_tool(&target->definition, job->language) ?: "/bin/sh");
	const struct trial_request request = {
		.target = &with_sh, .on_host = !target_can(target, CAN_NEST), .job = job, .cancel_fd = cancel_fd
	};

	/* Every image has a POSIX shell, unless its target file says which to use. */
	if (target_can(target, CAN_LAUNCH))
		with_sh.definition.languages = shell;
	return arena_try(&request, seen, err);
}

/* The script prints "NONCE key value" lines. */
static json_t *read_facts(const char *output, const char *nonce)
{
	AUTO_STRV struct strv lines = { 0 };
	json_t *facts = json_object();

	strv_split(&lines, output, "\r\n");
	for (size_t i = 0; i < lines.count; i++) {
		char *key = text_starts_with(lines.items[i], nonce) ? strchr(lines.items[i], ' ') : NULL;
		char *value = key ? strchr(++key, ' ') : NULL;

		if (value) {
			*value++ = '\0';
			json_set_text(facts, key, value);
		}
	}
	return facts;
}

static int explain_silence(const struct target *target, const struct observation *seen, int cancel_fd,
			   struct error *err)
{
	const char *said = json_get_text(seen->result, "error", NULL) ?: json_get_text(seen->result, "stderr", "");
	const char *colon = *said ? ": " : "";
	AUTO_BUF struct buf words = { 0 };

	inquire_into_failure(target, said, cancel_fd, &words);
	if (seen->status == EXEC_TIMEOUT)
		return error_fail(err, "it hung%s%s", colon, buf_text(&words));
	if (seen->exit_code < 0)
		return error_fail(err, "it ended without running the payload%s%s", colon, buf_text(&words));
	return error_fail(err, "it exited with code %d without running the payload%s%s", seen->exit_code, colon,
			  buf_text(&words));
}

static int try_other(struct target *target, int cancel_fd, struct error *err)
{
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_OBSERVATION struct observation seen = { 0 };
	char nonce[17];

	if (random_hex(nonce, sizeof nonce, err) < 0 || make_job(target, nonce, &job, err) < 0 ||
	    run_survey(target, &job, cancel_fd, &seen, err) < 0)
		return error_result(err);

	struct target_definition *definition = &target->definition;
	json_auto_t *facts = read_facts(json_get_text(seen.result, "stdout", ""), nonce);
	if (!json_object_get(facts, "done"))
		return explain_silence(target, &seen, cancel_fd, err);
	set_tools(definition, json_object());
	for (const struct language *language = languages; language->name; language++)
		json_set_text(definition->languages, language->name, json_get_text(facts, language->name, NULL));
	definition->procfs = json_object_get(facts, "procfs");
	definition->git = json_object_get(facts, "git");
	definition->routes = xstrdup(json_get_text(facts, "routes", "unknown"));
	if (target_can(target, CAN_ISOLATE))
		definition->overhead = json_pack("{so so}", "memory", json_from_measure(seen.memory), "pids",
						 json_from_measure(seen.pids));
	return 0;
}

int survey_target(const struct host *host, struct target *target, int cancel_fd, struct error *err)
{
	bool nests = target_can(target, CAN_NEST);
	AUTO_FREE char *lack = nests ? host_lack_for_sandbox(host) : NULL;

	if (lack)
		return error_fail(err, "no sandbox can be made on this host, which %s", lack);

	target->definition.version = inquire_version(target, cancel_fd);
	if (setup_load_image(target, cancel_fd, err) < 0 ||
	    (target_can(target, CAN_SUPERVISE) ? try_own(target, err) : try_other(target, cancel_fd, err)) < 0)
		return error_wrap(err, "the target %s did not start", target->name);
	return 0;
}

json_t *survey_own_sandbox(const struct host *host)
{
	AUTO_TARGET struct target *target = NULL;
	json_t *findings = host_to_json(host);
	struct error err;
	bool ready = target_open(NULL, NULL, &target, &err) == 0 && survey_target(host, target, -1, &err) == 0;

	json_object_set_new(findings, "ready", json_boolean(ready));
	json_set_text(findings, "error", ready ? NULL : err.message);
	json_object_set(findings, "enforcement", ready ? target->definition.enforcement : json_null());
	return findings;
}
