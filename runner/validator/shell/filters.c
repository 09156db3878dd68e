/* Commands whose output follows from their arguments and input. */
#include "validator/shell/commands.h"

#define ESCAPES_OF_PRINTF "abefnrtv\\xuU"
#define ESCAPES_OF_ECHO ESCAPES_OF_PRINTF "0"

void command_echo(const struct call *call)
{
	struct fields words = fields_from(call->words, 1);
	AUTO_BUF struct buf line = { 0 };
	bool escapes = false, newline = true;

	if (!call->out)
		return;
	for (; words.count && *words.items[0] == '-' && words.items[0][1] &&
	       !words.items[0][1 + strspn(words.items[0] + 1, "neE")];
	     words = fields_from(words, 1)) {
		escapes = escapes || strchr(words.items[0], 'e');
		newline = newline && !strchr(words.items[0], 'n');
	}

	const char *text = fields_join(call->shell, words, " ");
	if (escapes)
		escapes_decode(&line, text, strlen(text), ESCAPES_OF_ECHO);
	shell_emit(call->out, escapes ? buf_text(&line) : text);
	shell_emit(call->out, newline ? "\n" : "");
}

/* One pass over the format. Returns the arguments that are left. */
static struct fields format_once(struct buf *out, const char *format, struct fields arguments)
{
	while (*format) {
		size_t plain = strcspn(format, "%"), modifiers;

		escapes_decode(out, format, plain, ESCAPES_OF_PRINTF);
		format += plain;
		if (!*format)
			break;
		modifiers = strspn(++format, "-+ #0123456789.*");
		format += modifiers;

		const char *argument = arguments.count ? arguments.items[0] : "";
		if (*format == 'b')
			escapes_decode(out, argument, strlen(argument), ESCAPES_OF_ECHO);
		else if (*format == 'q')
			text_append_shell_word(out, argument);
		else
			buf_puts(out, *format == '%' ? "%" : *format == 's' && !modifiers ? argument : HOLE);
		arguments = fields_from(arguments, *format != '%');
		format += *format != '\0';
	}
	return arguments;
}

void command_printf(const struct call *call)
{
	const char *variable = option_value(call, "v", NULL);
	struct fields arguments = fields_from(call->operands, 1);
	AUTO_BUF struct buf text = { 0 };
	size_t before;

	if (!call->operands.count || (!variable && !call->out))
		return;
	do {
		before = arguments.count;
		arguments = format_once(&text, call->operands.items[0], arguments);
	} while (arguments.count > 0 && arguments.count < before &&
		 shell_spend(call->shell, call->at, 1 + strlen(call->operands.items[0]) / 16));
	if (variable)
		shell_set_text(call->shell, variable, region_text(call->shell->unit->region, &text));
	else
		shell_emit(call->out, buf_text(&text));
}

void command_cat(const struct call *call)
{
	/* The script's own input is whatever its caller sends. */
	if (!call->operands.count)
		shell_emit(call->out, call->input ?: HOLE);
	for (size_t i = 0; call->out && i < call->operands.count; i++)
		shell_emit(call->out, shell_file(call->shell, call->operands.items[i], call->input));
}

void command_tee(const struct call *call)
{
	bool appends = option_value(call, "a", "append");

	for (size_t i = 0; i < call->operands.count; i++) {
		call_touch(call, call->operands.items[i], appends ? ACCESS_CHANGE : ACCESS_OVERWRITE);
		shell_write_file(call->shell, call->operands.items[i], call->input ?: HOLE, appends);
	}
	shell_emit(call->out, call->input ?: HOLE);
}

/* A piece of an installed program's output is such output still. Text that is decoded could be anything. */
static void emit_piece(const struct call *call, const char *origins)
{
	bool is_local =
		call->input && *call->input == *HOLE_LOCAL && word_matches(call->name, "*grep head tail sed cut *awk");

	shell_emit(call->out, call_origin(call, origins) ?: is_local ? HOLE_LOCAL : HOLE);
}

/* All that it reads is in its output, in another form. */
void command_filter(const struct call *call)
{
	emit_piece(call, REMOTE_HOLES HOLE_SECRET);
}

/* It takes a part of what it reads, and one value of a key file is not the file. */
void command_extract(const struct call *call)
{
	emit_piece(call, REMOTE_HOLES);
}

void command_environment(const struct call *call)
{
	shell_emit(call->out, call->operands.count ? HOLE : HOLE_SECRET);
}

/* These print another name for their operand, which for us is as good as the operand. */
void command_name_path(const struct call *call)
{
	const struct fields *folder = text_equal(call->name, "pwd") ? shell_get(call->shell, "PWD") : NULL;
	bool prints_path = !word_listed(call->name, "readlink type") ||
			   option_value(call, *call->name == 'r' ? "fem" : "pP", NULL);

	if (folder && folder->count)
		shell_emit(call->out, folder->items[0]);
	else
		shell_emit(call->out, prints_path && call->operands.count ? call->operands.items[0] : HOLE);
	shell_emit(call->out, "\n");
}

void command_path_part(const struct call *call)
{
	const char *path = call->operands.count == 1 ? call->operands.items[0] : HOLE, *slash = strrchr(path, '/');

	if (!is_known(path) || call->options.count || (slash && !slash[1]))
		shell_emit(call->out, HOLE);
	else if (text_equal(call->name, "basename"))
		shell_emit(call->out, slash ? slash + 1 : path);
	else
		shell_emit(call->out,
			   slash ? region_copy(call->shell->unit->region, path, (size_t)(slash - path) ?: 1) : ".");
	shell_emit(call->out, "\n");
}

/* It repeats the paths that it is given with `-d`, or by a pattern. */
void command_ls(const struct call *call)
{
	for (size_t i = 0; i < call->operands.count || i == 0; i++) {
		const char *path = call->operands.count ? call->operands.items[i] : "";
		bool repeats = !option_value(call, "l", NULL) && (option_value(call, "d", NULL) || strchr(path, '*'));

		shell_emit(call->out, repeats ? path : ANY_ENTRY);
		shell_emit(call->out, "\n");
	}
}

void command_mktemp(const struct call *call)
{
	if (option_value(call, "u", "dry-run"))
		call_report(call, RULE_TEMP_FILE);
	shell_emit(call->out, region_format(call->shell->unit->region, "/tmp/" HOLE "%u" HOLE "\n", call->at));
}
