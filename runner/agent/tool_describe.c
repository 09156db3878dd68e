/* A model knows of this server only what the tool's description says, so each sentence follows from the flags. */
#include "agent/tool.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "target/native/packages.h"

/* As in "a, b or c". */
static void append_list(struct buf *out, const struct strv *items, const char *last_joint)
{
	for (size_t i = 0; i < items->count; i++) {
		if (i > 0)
			buf_puts(out, i + 1 < items->count ? ", " : last_joint);
		buf_puts(out, items->items[i]);
	}
}

static void say_list(struct buf *out, const char *before, const struct strv *items, const char *after)
{
	if (items->count == 0)
		return;
	buf_puts(out, before);
	append_list(out, items, " and ");
	buf_puts(out, after);
}

static void say_what_runs(const struct tool_options *options, struct buf *out)
{
	const struct target *target = options->execution.target;
	AUTO_STRV struct strv titles = { 0 };

	for (size_t i = 0; i < options->languages->count; i++)
		strv_add(&titles, language_named(options->languages->items[i])->title);
	buf_puts(out, "Runs a ");
	append_list(out, &titles, " or ");
	buf_printf(out, " program %s, and returns its output and exit code. %s ",
		   target_can(target, CAN_ISOLATE) ? "in a sandbox" : "on the server's own machine, with no sandbox",
		   options->model->url ? "Give either code and language, or a task in words."
				       : "Give code and language: this server has no model for tasks.");
}

static void say_what_is_kept(const struct tool_options *options, struct buf *out)
{
	const struct target *target = options->execution.target;
	AUTO_STRV struct strv titles = { 0 };

	for (size_t i = 0; i < options->languages->count; i++) {
		const struct language *language = language_named(options->languages->items[i]);

		if (language->session && target_can(target, CAN_KEEP_STATE) && options->sessions.most > 0)
			strv_add(&titles, language->title);
	}
	buf_printf(out, "%s starts afresh in an empty folder: pass data in with stdin or files%s. ",
		   titles.count > 0 ? "Without session, each call" : "Each call",
		   target_can(target, CAN_COLLECT) ? ", and get files back with collect" : "");
	if (titles.count == 0)
		return;
	say_list(out, "In ", &titles, ", ");
	buf_printf(out,
		   "calls with the same session name keep their variables, imports and files, and value is the last "
		   "expression. A session has one language, is paused between calls, and ends after %s without one; "
		   "at most %zu can be open. If session_new is true, no earlier state was there. ",
		   units_duration(options->sessions.idle_s).text, options->sessions.most);
}

static void say_folders(const struct job *usual, struct buf *out)
{
	AUTO_FREE char *packages = packages_folder(usual);

	say_list(out, "It can read and change the host's ", &usual->shared, ", and those changes last. ");
	say_list(out, "It can read, but not change, the host's ", &usual->shown, ". ");
	say_list(out, "It cannot change ", &usual->policy.protected, ". ");
	say_list(out, "It cannot read ", &usual->policy.hidden, ". ");
	if (packages)
		buf_printf(out, "JavaScript can import the npm packages in %s. ", packages);
}

static void say_limits(const struct tool_options *options, struct buf *out)
{
	const struct job *usual = options->execution.usual;

	buf_printf(out, "A program has %s", units_duration(usual->limits.of[LIMIT_TIMEOUT]).text);
	if (!target_can(options->execution.target, CAN_SUPERVISE)) {
		buf_printf(out, "; its memory and network are up to the target '%s'. ",
			   options->execution.target->name);
		return;
	}
	buf_printf(out, ", %s of memory, %s of disk and ", units_size((int64_t)usual->limits.of[LIMIT_MEMORY]).text,
		   units_size((int64_t)usual->limits.of[LIMIT_DISK]).text);
	if (usual->policy.allowed_hosts.count == 0) {
		buf_puts(out, usual->network ? "the network. " : "no network. ");
		return;
	}
	say_list(out, "a proxy, named in HTTP_PROXY and HTTPS_PROXY, that reaches only ", &usual->policy.allowed_hosts,
		 "");
	say_list(out, ", except for ", &usual->policy.denied_hosts, "");
	buf_puts(out, ". ");
}

static void say_what_returns(const struct tool_options *options, struct buf *out)
{
	const struct executor_options *execution = &options->execution;
	bool draws = target_can(execution->target, CAN_SUPERVISE) && strv_contains(options->languages, "python");

	if (target_can(execution->target, CAN_COLLECT))
		buf_printf(out, "Collected pictures%s come back as images, up to %s in all. ",
			   draws ? ", and matplotlib's figures if that is installed," : "",
			   units_size(execution->caps.image_bytes).text);
	buf_printf(out, "Output over %s loses its middle.", units_size((int64_t)options->longest_text).text);
	if (execution->validate)
		buf_puts(out,
			 " Python, JavaScript or Bash code of high risk, such as eval or a subprocess, is refused.");
}

json_t *tool_describe_execute(const struct tool_options *options)
{
	AUTO_BUF struct buf text = { 0 };

	say_what_runs(options, &text);
	say_what_is_kept(options, &text);
	say_folders(options->execution.usual, &text);
	say_limits(options, &text);
	say_what_returns(options, &text);
	return json_from_bytes(text.data, text.length);
}
