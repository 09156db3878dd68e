/* Commands that run another command. */
#include "base/file.h"
#include "validator/shell/commands.h"

#define MOST_RUNS 32

enum wrapping {
	RUNS_WORDS,
	RUNS_WORDS_OR_SHELL, /* with no command, it starts a shell */
	RUNS_LINE,	     /* it joins its words and gives them to a shell */
	RUNS_SOMEWHERE,	     /* the command begins at some word, which we go by its look to find */
	RUNS_OPTION,	     /* only what `-c` gives it */
};

static const struct wrapper {
	const char *names;
	const char *letters, *words; /* options that take a value */
	size_t skipped;		     /* operands before the command */
	enum wrapping wrapping;
	enum rule_id rule;
} wrappers[] = {
	{ "sudo doas pkexec run0", "ugCDhpRrTtU", "user group chdir host prompt role type", 0, RUNS_WORDS_OR_SHELL,
	  RULE_PRIVILEGE },
	{ "su sg newgrp", "csgG", "command shell group", 0, RUNS_OPTION, RULE_PRIVILEGE },
	{ "runuser", "cusgG", "command user shell group", 0, RUNS_WORDS, RULE_PRIVILEGE },
	{ "chroot gosu su-exec", "", "userspec groups", 1, RUNS_WORDS_OR_SHELL, RULE_PRIVILEGE },
	{ "unshare nsenter setpriv systemd-run", "tSGRw", "target reuid regid unit", 0, RUNS_WORDS_OR_SHELL,
	  RULE_PRIVILEGE },
	{ "env", "uCS", "unset chdir split-string" },
	{ "command builtin nohup setsid busybox toybox fakeroot eatmydata unbuffer valgrind prlimit torsocks proxychains chronic" },
	{ "exec", "a" },
	{ "time", "fo", "format output" },
	{ "nice", "n", "adjustment" },
	{ "ionice", "cnp", "class classdata" },
	{ "stdbuf", "ioe", "input output error" },
	{ "strace ltrace", "eopsuE" },
	{ "timeout", "sk", "signal kill-after", 1 },
	{ "taskset chrt setarch", "", "", 1 },
	{ "flock", "wEc", "timeout command", 1 },
	{ "docker podman kubectl ip", "", "", 1, RUNS_SOMEWHERE },
	{ "tmux screen xvfb-run numactl caffeinate sshpass bwrap firejail proot faketime cpulimit daemonize start-stop-daemon "
	  "systemd-inhibit dbus-run-session perf gdb npx uv poetry conda ld.so ld-linux.so.2 ld-linux-x86-64.so.2 ld-linux-aarch64.so.1",
	  "", "", 0, RUNS_SOMEWHERE },
	{ "script", "c", "command", 0, RUNS_OPTION },
	{ "watch", "n", "interval", 0, RUNS_LINE },
	{ "ssh", "bcDEeFIiJLlmOopQRSWw", "", 1, RUNS_LINE, RULE_NETWORK },
};

static bool is_assignment(const char *word)
{
	return word_matches(word, "[A-Za-z_]*=*") && strcspn(word, "/ ") > strcspn(word, "=");
}

static struct fields skip_assignments(const struct call *call, struct fields words)
{
	for (; words.count && (is_assignment(words.items[0]) || word_listed(words.items[0], "- --"));
	     words = fields_from(words, 1)) {
		size_t length = strcspn(words.items[0], "=");

		if (words.items[0][length])
			shell_note_variable(call, region_copy(call->shell->unit->region, words.items[0], length),
					    words.items[0] + length + 1);
	}
	return words;
}

static void run_wrapped(const struct call *call, const struct wrapper *wrapper)
{
	struct fields rest = skip_assignments(call, fields_from(call->operands, wrapper->skipped));
	const char *line =
		wrapper->words && word_listed("command", wrapper->words) ? option_value(call, "c", "command") : NULL;
	const char *folder = word_listed(call->name, "env sudo")
				     ? option_value(call, *call->name == 'e' ? "C" : "D", "chdir")
				     : NULL;
	const struct change *locals = call->shell->locals;

	if (rest.count > 1 && word_listed(rest.items[0], "-c --command"))
		line = rest.items[1];
	if (text_equal(call->name, "env") && option_value(call, "S", "split-string"))
		line = region_join(call->shell->unit->region, option_value(call, "S", "split-string"), " ",
				   fields_join(call->shell, rest, " "));
	if (folder) {
		shell_make_local(call->shell, "PWD");
		shell_set_text(call->shell, "PWD", shell_path(call->shell, folder));
	}
	if (text_equal(call->name, "command") && option_value(call, "vV", NULL))
		command_name_path(call);
	else if (line)
		run_code(call, line, CODE_NOW);
	else if (rest.count && wrapper->wrapping == RUNS_LINE)
		run_code(call, fields_join(call->shell, rest, " "), CODE_LATER);
	else if (rest.count && wrapper->wrapping != RUNS_OPTION)
		shell_run(call, rest, true);
	else if (wrapper->wrapping != RUNS_WORDS &&
		 !(wrapper->rule == RULE_NETWORK && option_value(call, "GNOW", NULL)))
		run_input(call);
	else if (text_equal(call->name, "env"))
		shell_run(call, (struct fields){ (const char *[]){ "printenv" }, 1 }, true);
	else if (text_equal(call->name, "exec") && call->input)
		shell_define(call->shell, NAMES_DESCRIPTOR, "0", call->input);
	if (folder)
		shell_roll_back(&call->shell->locals, locals);
	if (wrapper->rule == RULE_NETWORK) {
		call_send(call, call->input);
		shell_emit(call->out, HOLE_DOWNLOAD);
	}
}

static void run_somewhere(const struct call *call, const struct wrapper *wrapper)
{
	static const char grave[] = "rm dd mkfs mkfs.* shred wipefs find chmod sh bash sudo ssh reboot shutdown";

	for (size_t i = 1 + wrapper->skipped; i < call->words.count; i++) {
		const char *word = call->words.items[i];

		if (word_matches(path_name(word), grave) && !strchr(word, ' ') && i + 1 < call->words.count) {
			shell_run(call, fields_from(call->words, i), true);
			return;
		}
		if (text_equal(call->name, "tmux") && strchr(word, ' ') && !strchr(word, '#'))
			run_code(call, word, CODE_LATER);
	}
	call_emit_unknown(call);
}

bool command_wrapper(const struct call *call)
{
	const struct wrapper *row = wrappers;

	while (!word_listed(call->name, row->names))
		if (++row == wrappers + COUNT_OF(wrappers))
			return false;

	struct call sorted = call_with_options(
		call, (struct option_syntax){ row->letters, row->words, row->wrapping != RUNS_OPTION });
	call_report(call, row->rule);
	(row->wrapping == RUNS_SOMEWHERE ? run_somewhere : run_wrapped)(&sorted, row);
	return true;
}

/* Runs the command with `item` wherever the placeholder is. */
static void run_with(const struct call *call, struct fields command, const char *placeholder, const char *item)
{
	struct call running = *call;
	struct fields words = { 0 };

	for (size_t i = 0; i < command.count; i++)
		fields_add(call->shell, &words,
			   region_replace(call->shell->unit->region, command.items[i], placeholder, item, SIZE_MAX));
	running.input = NULL;
	shell_run(&running, words, true);
}

void command_xargs(const struct call *call)
{
	const char *placeholder = option_value(call, "Ii", "replace"), *input = call->input ?: HOLE;
	struct fields command = { 0 };
	AUTO_STRV struct strv items = { 0 };
	size_t i = 0;

	for (; i < call->operands.count && !text_equal(call->operands.items[i], ":::"); i++) {
		fields_add(call->shell, &command, call->operands.items[i]);
		placeholder = placeholder ?: strstr(call->operands.items[i], "{}") ? "{}" : NULL;
	}
	if (i < call->operands.count)
		input = fields_join(call->shell, fields_from(call->operands, i + 1), "\n");
	strv_split(&items, input, placeholder || option_value(call, "0d", "null") ? "\n" : " \t\n");
	if (command.count == 0) {
		shell_emit(call->out, input);
	} else if (placeholder) {
		for (i = 0; i < items.count && i <= MOST_RUNS; i++)
			run_with(call, command, *placeholder ? placeholder : "{}",
				 i < MOST_RUNS ? items.items[i] : HOLE);
	} else {
		for (i = 0; i < items.count; i++)
			fields_add(call->shell, &command, items.items[i]);
		run_with(call, command, FIELD_END, "");
	}
}

static void find_in(const struct call *call, const char *start, struct fields expression)
{
	static const char tests[] = "-*name -*path -*regex -[acm]time -[acm]min -newer* -size -user -perm";
	bool filtered = false, acts = false;

	for (size_t i = 0; !filtered && i < expression.count; i++)
		filtered = word_matches(expression.items[i], tests)
				   ? i + 1 < expression.count && !text_equal(expression.items[i + 1], "*")
				   : word_listed(expression.items[i], "-empty -xtype");

	/* With nothing to narrow it, it reaches all that is there. */
	const char *found = region_join(call->shell->unit->region, start, filtered ? "/" HOLE : "/*", "");
	for (size_t i = 0; i < expression.count; i++) {
		if (text_equal(expression.items[i], "-delete"))
			call_touch(call, found, ACCESS_REMOVE_TREE);
		if (!word_listed(expression.items[i], "-exec -execdir -ok -okdir"))
			continue;

		struct fields command = fields_from(expression, i + 1);
		for (command.count = 0; ++i < expression.count && !word_listed(expression.items[i], "; +");)
			command.count++;
		run_with(call, command, "{}", found);
		acts = true;
	}
	if (!acts)
		shell_emit(call->out, region_join(call->shell->unit->region, found, "\n", ""));
}

void command_find(const struct call *call)
{
	struct fields starts = fields_from(call->words, 1);
	size_t count = 0;

	while (starts.count && word_listed(starts.items[0], "-H -L -P --"))
		starts = fields_from(starts, 1);
	while (count < starts.count && !strchr("-(!", *starts.items[count]))
		count++;
	for (size_t i = 0; i < count || i == 0; i++)
		find_in(call, count ? starts.items[i] : ".", fields_from(starts, count));
}
