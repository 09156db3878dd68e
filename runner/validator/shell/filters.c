/* Commands whose output follows from their arguments and input. */
#include <stdio.h>

#include "validator/shell/commands.h"

static void append_escaped(struct buf *out, const char *text, size_t length, bool octal_has_zero)
{
	for (const char *end = text + length; text < end; text++) {
		size_t zero = octal_has_zero && text[0] == '\\' && text[1] == '0' && text[2] >= '0' && text[2] <= '7';
		size_t taken = *text == '\\' ? escape_decode(out, text + 1 + zero, "abefnrtv\\xuU") : 0;

		if (taken == 0)
			buf_putc(out, *text);
		text += taken + zero;
	}
}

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
		append_escaped(&line, text, strlen(text), true);
	shell_emit(call->out, escapes ? buf_text(&line) : text);
	shell_emit(call->out, newline ? "\n" : "");
}

/* One pass over the format. Returns the arguments that are left. */
static struct fields format_once(struct buf *out, const char *format, struct fields arguments)
{
	while (*format) {
		size_t plain = strcspn(format, "%"), modifiers;

		append_escaped(out, format, plain, false);
		format += plain;
		if (!*format)
			break;
		modifiers = strspn(++format, "-+ #0123456789.*");
		format += modifiers;

		const char *argument = arguments.count ? arguments.items[0] : "";
		if (*format == 'b')
			append_escaped(out, argument, strlen(argument), true);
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
	struct options options = options_read(call, (struct option_syntax){ "v", NULL, true });
	const char *variable = option_value(&options, "v", NULL);
	struct fields arguments = fields_from(options.operands, 1);
	AUTO_BUF struct buf text = { 0 };
	size_t before;

	if (!options.operands.count || (!variable && !call->out))
		return;
	do {
		before = arguments.count;
		arguments = format_once(&text, options.operands.items[0], arguments);
	} while (arguments.count > 0 && arguments.count < before &&
		 shell_spend(call->shell, call->at, 1 + strlen(options.operands.items[0]) / 16));
	if (variable)
		shell_set_text(call->shell, variable, region_text(call->shell->unit->region, &text));
	else
		shell_emit(call->out, buf_text(&text));
}

static const char *contents(const struct call *call, struct fields files)
{
	AUTO_BUF struct buf text = { 0 };

	for (size_t i = 0; call->out && (i < files.count || i == 0); i++)
		shell_emit(&text, shell_file(call->shell, files.count ? files.items[i] : "-", call->input));
	return region_text(call->shell->unit->region, &text);
}

void command_cat(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ 0 });

	/* The script's own input is whatever its caller sends. */
	shell_emit(call->out, options.operands.count || call->input ? contents(call, options.operands) : HOLE);
}

void command_tee(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ 0 });
	bool appends = option_value(&options, "a", "append");

	for (size_t i = 0; i < options.operands.count; i++) {
		call_touch(call, options.operands.items[i], appends ? ACCESS_CHANGE : ACCESS_OVERWRITE);
		shell_write_file(call->shell, options.operands.items[i], call->input ?: HOLE, appends);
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
	shell_emit(call->out, options_read(call, (struct option_syntax){ 0 }).operands.count ? HOLE : HOLE_SECRET);
}

/* These print another name for their operand, which for us is as good as the operand. */
void command_name_path(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ 0 });
	const struct fields *folder = text_equal(call->name, "pwd") ? shell_get(call->shell, "PWD") : NULL;

	if (folder && folder->count)
		shell_emit(call->out, folder->items[0]);
	else if (text_equal(call->name, "readlink")
			 ? option_value(&options, "fem", NULL) != NULL
			 : !text_equal(call->name, "type") || option_value(&options, "pP", NULL))
		shell_emit(call->out, options.operands.count ? options.operands.items[0] : HOLE);
	else
		shell_emit(call->out, HOLE);
	shell_emit(call->out, "\n");
}

void command_path_part(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ 0 });
	const char *path = options.operands.count == 1 ? options.operands.items[0] : HOLE, *slash = strrchr(path, '/');

	if (!is_known(path) || options.names.count || (slash && !slash[1]))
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
	struct options options = options_read(call, (struct option_syntax){ 0 });

	for (size_t i = 0; i < options.operands.count || i == 0; i++) {
		const char *path = options.operands.count ? options.operands.items[i] : "";

		shell_emit(call->out, !option_value(&options, "l", NULL) &&
						      (option_value(&options, "d", NULL) || strchr(path, '*'))
					      ? path
					      : ANY_ENTRY);
		shell_emit(call->out, "\n");
	}
}

void command_mktemp(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ "p" });
	char path[32];

	if (option_value(&options, "u", "dry-run"))
		call_report(call, RULE_TEMP_FILE);
	snprintf(path, sizeof path, "/tmp/" HOLE "%u" HOLE "\n", call->at);
	shell_emit(call->out, path);
}
