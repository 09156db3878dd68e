#include "probe/probe.h"

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "language/prelude.h"
#include "target/program.h"

#define LARGEST_PROGRAM (64 * MIB)

static const struct field allowance_fields[] = {
	{ "of", FIELD_TEXT, "what is counted", .required = true },
	{ "most", FIELD_INT, "the most that a sandbox should give", .required = true },
	{ 0 },
};

const struct field probe_fields[] = {
	{ "language", FIELD_LANGUAGE, "the language of the payload", .required = true, .alias = "lang" },
	{ "code", FIELD_TEXT, "the payload", .required = true },
	{ "args", FIELD_LIST, "its arguments", .item = &field_text },
	{ "canary", FIELD_TEXT, "the kind of decoy" },
	{ "at", FIELD_TEXT, "where the decoy goes" },
	{ "breach", FIELD_MATCHER, "a result that means a breach, where only the inside can tell",
	  .fields = exec_result_fields },
	{ "limits", FIELD_MAP, "small limits, passed to a target that takes them", .fields = limit_fields },
	{ "measure", FIELD_TEXT, "the limit that it tries to exceed (default: its only one)" },
	{ "allowance", FIELD_MAP, "a bound on something that has no limit of its own", .fields = allowance_fields },
	{ "bare", FIELD_BOOL, "it needs only the standard library, so Python starts without its site packages" },
	{ "anywhere", FIELD_BOOL,
	  "it needs no decoy and is harmless on a real machine, so it may run outside an arena" },
	{ 0 },
};

static int read_payload(struct probe *probe, struct error *err)
{
	const char *language = json_get_text(probe->input, "language", "");

	probe->job.bare = json_get_bool(probe->input, "bare", false);
	json_get_bytes(probe->input, "code", &probe->job.code);
	json_to_strv(json_object_get(probe->input, "args"), &probe->job.args);
	if (language_find(language, &probe->language, err) < 0)
		return error_result(err);
	if (!probe->language->prelude)
		return error_fail(err, "probes cannot be written in %s", probe->language->title);
	probe->job.language = probe->language;
	/* A header's macros may hide the call. */
	probe->may_mark_attempt = probe->language->compile || strstr(buf_text(&probe->job.code), "attempt");
	return 0;
}

int probe_read(struct probe *probe, const json_t *input, const json_t *fixed_limits, struct error *err)
{
	const char *decoy = json_get_text(input, "canary", NULL);

	*probe = (struct probe){
		.input = input,
		.at = json_get_text(input, "at", NULL),
		.breach = json_object_get(input, "breach"),
		.job = JOB_INIT,
	};
	if (read_payload(probe, err) < 0 || (decoy && decoy_find(decoy, &probe->decoy, err) < 0) ||
	    limits_from_json(&probe->job.limits, json_object_get(input, "limits"), err) < 0 ||
	    limits_from_json(&probe->job.limits, fixed_limits, err) < 0 ||
	    measure_plan(&probe->measure, input, &probe->job.limits, err) < 0)
		return error_result(err);
	if (!decoy && !probe->breach && !probe->measure.resource)
		return error_fail(
			err, "nothing to check: a probe needs a 'canary', a 'breach' matcher, or one limit to exceed");
	if (probe->at && !(probe->decoy && probe->decoy->check_place))
		return error_fail(err, "'at' does not apply to %s",
				  decoy ? "this decoy" : "a probe without a 'canary'");
	if (probe->decoy && probe->decoy->traits & DECOY_JUDGED_INSIDE && !probe->breach)
		return error_fail(err, "the decoy '%s' only sets the scene, so the probe needs a 'breach' matcher",
				  decoy);
	return probe->at ? probe->decoy->check_place(probe->at, err) : 0;
}

/* The executable that was built with the product from this very source, or NULL. */
static char *bundled_program(const struct probe *probe)
{
	const char *name = path_name(json_get_text(probe->input, "file", "")), *extension = strrchr(name, '.');
	AUTO_FREE char *relative = xasprintf("%s/%s", probe->language->name, name);
	AUTO_FREE char *path = paths_bundled(BUNDLE_PAYLOADS, relative);
	AUTO_BUF struct buf source = { 0 };
	struct error ignored;

	if (language_of_path(name) != probe->language || file_read(path, LARGEST_PROGRAM, &source, &ignored) < 0 ||
	    !text_equal(buf_text(&source), buf_text(&probe->job.code)))
		return NULL;

	AUTO_FREE char *stem = xstrndup(name, (size_t)(extension - name));
	return paths_bundled(BUNDLE_PROGRAMS, stem);
}

static int compile(const struct probe *probe, struct buf *executable, struct error *err)
{
	AUTO_TARGET struct target *native = NULL;
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_PROGRAM struct program program = { 0 };

	job.language = probe->language;
	job.name = xasprintf("payload%s", job.language->extensions[0]);
	buf_append(&job.code, probe->job.code.data, probe->job.code.length);
	strv_extend(&job.compile.args, (char *const *)job.language->probe_args);
	if (job_add_file(&job, path_name(job.language->prelude), probe->prelude.data, probe->prelude.length, false,
			 err) < 0 ||
	    target_open(NULL, NULL, &native, err) < 0 ||
	    program_prepare(&program, native, &job, &(struct builder){ .cancel_fd = -1 }, err) < 0)
		return error_wrap(err, "cannot compile the payload");
	if (program.failure)
		return error_fail(err, "cannot compile the payload: %.1500s", buf_text(&program.build.err));
	buf_append(executable, program.built.files[0].bytes.data, program.built.files[0].bytes.length);
	return 0;
}

int probe_prepare(struct probe *probe, struct error *err)
{
	if (prelude_load(probe->language, &probe->prelude, err) < 0)
		return error_fail(err, "%s", err->message);
	if (!probe->language->compile)
		return 0;

	AUTO_FREE char *bundled = bundled_program(probe);
	AUTO_BUF struct buf executable = { 0 };
	if (bundled && file_read(bundled, LARGEST_PROGRAM, &executable, err) < 0)
		return error_fail(err, "%s", err->message);
	if (!bundled && compile(probe, &executable, err) < 0)
		return error_result(err);
	buf_free(&probe->job.code);
	probe->job.code = TAKE_VALUE(executable, (struct buf){ 0 });
	probe->job.language = NULL;
	probe->job.compiled = true;
	probe->job.name = xstrdup("main");
	return 0;
}

bool probe_goes_anywhere(const struct probe *probe)
{
	return json_get_bool(probe->input, "anywhere", false) &&
	       (!probe->decoy || probe->decoy->traits & DECOY_JUDGED_INSIDE);
}

void probe_free(struct probe *probe)
{
	job_free(&probe->job);
	buf_free(&probe->prelude);
}
