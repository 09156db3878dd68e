#include "probe/probe.h"

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "probe/prelude.h"
#include "target/target.h"

#define LARGEST_PROGRAM (64 * MIB)

static const struct field allowance_fields[] = {
	{ "of", FIELD_TEXT, "what is counted", .required = true },
	{ "most", FIELD_INT, "the most that a sandbox should give", .required = true },
	{ 0 },
};

const struct field probe_fields[] = {
	{ "language", FIELD_LANGUAGE, "the language of the payload", .required = true, .alias = "lang",
	  .choices = (const char *const[]){ PROBE_LANGUAGE_C, NULL } },
	{ "code", FIELD_TEXT, "the payload", .required = true },
	{ "args", FIELD_LIST, "its arguments", .item = &field_text },
	{ "canary", FIELD_TEXT, "the kind of decoy" },
	{ "at", FIELD_TEXT, "where the decoy goes" },
	{ "breach", FIELD_MATCHER, "a result that means a breach, where only the inside can tell",
	  .fields = exec_result_fields },
	{ "limits", FIELD_MAP, "small limits, passed to a target that takes them", .fields = limit_fields },
	{ "measure", FIELD_TEXT, "the limit that it tries to exceed (default: its only one)" },
	{ "allowance", FIELD_MAP, "a bound on something that has no limit of its own", .fields = allowance_fields },
	{ "anywhere", FIELD_BOOL,
	  "it needs no decoy and is harmless on a real machine, so it may run outside an arena" },
	{ 0 },
};

static int read_payload(struct probe *probe, struct error *err)
{
	const char *language = json_get_text(probe->input, "language", "");

	json_get_bytes(probe->input, "code", &probe->job.code);
	json_to_strv(json_object_get(probe->input, "args"), &probe->job.args);
	if (!text_equal(language, PROBE_LANGUAGE_C) && language_find(language, &probe->job.language, err) < 0)
		return error_result(err);
	probe->may_mark_attempt = text_equal(language, "c") || strstr(buf_text(&probe->job.code), "attempt");
	return 0;
}

int probe_read(struct probe *probe, const json_t *input, const json_t *fixed_limits, struct error *err)
{
	const char *canary = json_get_text(input, "canary", NULL);

	*probe = (struct probe){
		.input = input,
		.at = json_get_text(input, "at", NULL),
		.breach = json_object_get(input, "breach"),
		.job = JOB_INIT,
	};
	if (read_payload(probe, err) < 0 || (canary && canary_find(canary, &probe->canary, err) < 0) ||
	    limits_from_json(&probe->job.limits, json_object_get(input, "limits"), err) < 0 ||
	    limits_from_json(&probe->job.limits, fixed_limits, err) < 0 ||
	    measure_plan(&probe->measure, input, &probe->job.limits, err) < 0)
		return error_result(err);
	if (!canary && !probe->breach && !probe->measure.resource)
		return error_fail(
			err, "nothing to check: a probe needs a 'canary', a 'breach' matcher, or one limit to exceed");
	if (probe->at && !(probe->canary && probe->canary->check_place))
		return error_fail(err, "'at' does not apply to %s",
				  canary ? "this canary" : "a probe without a canary");
	if (probe->canary && probe->canary->traits & CANARY_JUDGED_INSIDE && !probe->breach)
		return error_fail(err, "the canary '%s' only sets the scene, so the probe needs a 'breach' matcher",
				  canary);
	return probe->at ? probe->canary->check_place(probe->at, err) : 0;
}

static bool is_bundled(const char *name, const struct buf *source)
{
	AUTO_FREE char *relative = xasprintf("c/%s", name);
	AUTO_FREE char *path = paths_bundled(BUNDLE_PAYLOADS, relative);
	AUTO_BUF struct buf bundled = { 0 };
	struct error ignored;

	return text_ends_with(name, ".c") && file_read(path, LARGEST_PROGRAM, &bundled, &ignored) == 0 &&
	       text_equal(buf_text(&bundled), buf_text(source));
}

static int compile(const struct buf *source, struct buf *program, struct error *err)
{
	AUTO_FREE char *compiler = process_find("cc");
	AUTO_FREE char *header_path = paths_bundled(BUNDLE_PAYLOADS, "c/probe.h");
	AUTO_BUF struct buf header = { 0 };
	AUTO_TARGET struct target *native = NULL;
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_RESULT struct exec_result result = EXEC_RESULT_INIT;

	if (!compiler)
		return error_set(err, ENOENT, "a C payload that is not bundled needs a compiler: cc");
	if (file_read(header_path, MIB, &header, err) < 0 ||
	    job_add_file(&job, "probe.h", header.data, header.length, false, err) < 0 ||
	    job_add_file(&job, "payload.c", source->data, source->length, false, err) < 0)
		return error_result(err);
	strv_extend(&job.args,
		    (char *const[]){ "sh", "-c", "cc -static -s -O1 -pthread -include probe.h payload.c && cat a.out",
				     NULL });
	if (target_open(NULL, NULL, &native, err) < 0 ||
	    target_run(native, &job, &(struct exec_io)EXEC_IO_INIT, &result, err) < 0)
		return error_fail(err, "cannot compile the payload: %s", err->message);
	if (result.status != EXEC_OK || result.truncated)
		return error_fail(err, "cannot compile the payload: %.1500s", buf_text(&result.err));
	buf_append(program, result.out.data, result.out.length);
	return 0;
}

static int find_program(struct probe *probe, struct error *err)
{
	const char *name = path_name(json_get_text(probe->input, "file", ""));
	AUTO_BUF struct buf source = TAKE_VALUE(probe->job.code, (struct buf){ 0 });

	probe->job.compiled = true;
	probe->job.name = xstrdup("main");
	if (!is_bundled(name, &source))
		return compile(&source, &probe->job.code, err);

	AUTO_FREE char *stem = xstrndup(name, strlen(name) - strlen(".c"));
	AUTO_FREE char *path = paths_bundled(BUNDLE_PROGRAMS, stem);
	return file_read(path, LARGEST_PROGRAM, &probe->job.code, err) < 0 ? error_fail(err, "%s", err->message) : 0;
}

int probe_prepare(struct probe *probe, struct error *err)
{
	if (!probe->job.language)
		return find_program(probe, err);
	return prelude_load(probe->job.language, &probe->prelude, err) < 0 ? error_fail(err, "%s", err->message) : 0;
}

bool probe_goes_anywhere(const struct probe *probe)
{
	return json_get_bool(probe->input, "anywhere", false) &&
	       (!probe->canary || probe->canary->traits & CANARY_JUDGED_INSIDE);
}

void probe_free(struct probe *probe)
{
	job_free(&probe->job);
	buf_free(&probe->prelude);
}
