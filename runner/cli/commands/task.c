/* sandproof task: the flags, the question at the terminal and the output. agent/pipeline.h does the work. */
#include <fcntl.h>
#include <poll.h>
#include <strings.h>
#include <unistd.h>

#include "agent/pipeline.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/execution.h"

#define LARGEST_TEXT (4 * MIB)

static const struct flag flags[] = {
	{ "lang", "LANGUAGE", "python, javascript or bash (default: the model's choice)", 'l' },
	{ "context", "TEXT", "more for the model to know" },
	{ "context-file", "FILE", "the same, from a file" },
	{ "tests", NULL, "have tests written too, and run them" },
	{ "refine", "FILE", "start from this program, with PROMPT as the feedback on it" },
	{ "stdin", "FILE", "the program's standard input" },
	{ "yes", NULL, "run without asking; code of high risk is still blocked", 'y' },
	{ "dry-run", NULL, "print the code once it is validated, and run nothing" },
	{ "json", NULL, "print the result, with every attempt" },
	{ 0 },
};

/* What a brief borrows. */
struct texts {
	struct buf prompt, context, earlier_code;
};

static void texts_free(struct texts *texts)
{
	buf_free(&texts->prompt);
	buf_free(&texts->context);
	buf_free(&texts->earlier_code);
}

static int read_text(const char *path, struct buf *text, struct error *err)
{
	if (cli_read(path, LARGEST_TEXT, text, err) < 0)
		return error_result(err);
	return strlen(buf_text(text)) == text->length ? 0 : error_fail(err, "%s must be text in UTF-8", path);
}

/* --context and --context-file are joined in the order in which they were given. */
static int read_context(const struct args *args, struct buf *context, struct error *err)
{
	for (size_t i = 0; i < args->names.count; i++) {
		if (!text_starts_with(args->names.items[i], "context"))
			continue;
		buf_puts(context, context->length ? "\n\n" : "");
		if (text_equal(args->names.items[i], "context"))
			buf_puts(context, args->values.items[i]);
		else if (read_text(args->values.items[i], context, err) < 0)
			return error_wrap(err, "--context-file");
	}
	return 0;
}

static int read_brief(const struct args *args, struct texts *texts, struct brief *brief, struct error *err)
{
	const char *language = args_value(args, "lang", NULL), *earlier = args_value(args, "refine", NULL);
	AUTO_FREE char *words = strv_join(&args->operands, " ");

	if (!text_equal(words, "-"))
		buf_puts(&texts->prompt, words);
	else if (read_text("-", &texts->prompt, err) < 0)
		return error_result(err);
	if (strspn(buf_text(&texts->prompt), " \t\r\n") == texts->prompt.length)
		return error_fail(err, "say what the program should do, as in: sandproof task 'Calculate 2 + 2'");
	if (read_context(args, &texts->context, err) < 0 ||
	    (earlier && read_text(earlier, &texts->earlier_code, err) < 0))
		return error_result(err);
	*brief = (struct brief){ .task = texts->prompt.data,
				 .context = texts->context.length ? texts->context.data : NULL,
				 .earlier_code = earlier ? buf_text(&texts->earlier_code) : NULL,
				 .language = earlier ? language_of_path(earlier) : NULL,
				 .tests = args_has(args, "tests") };
	if (language && language_find(language, &brief->language, err) < 0)
		return error_result(err);
	if (brief->language && !language_if_validated(brief->language))
		return error_fail(err, "a model's code is always validated, and the validator does not read %s",
				  brief->language->title);
	return 0;
}

static int read_input(const struct args *args, struct job *job, struct error *err)
{
	const char *path = args_value(args, "stdin", NULL);

	return path ? cli_read(path, LARGEST_INPUT, &job->input, err) : 0;
}

/* Appends one line with its tabs, and with every other control character made visible. */
static void append_visible(struct buf *out, const char *line, size_t length)
{
	for (const char *tab; (tab = memchr(line, '\t', length)); length -= (size_t)(tab + 1 - line), line = tab + 1) {
		text_append_inert(out, line, (size_t)(tab - line));
		buf_putc(out, '\t');
	}
	text_append_inert(out, line, length);
}

/* Nothing in the code may move the cursor, or it could hide its own lines from the person who approves it. */
static void show_code(struct buf *out, const char *code, const json_t *validation)
{
	const json_t *findings = json_object_get(validation, "findings");

	for (size_t number = 1; *code; number++) {
		size_t length = strcspn(code, "\n");

		buf_printf(out, "%4zu | ", number);
		append_visible(out, code, length);
		buf_putc(out, '\n');
		code += length + (code[length] == '\n');
	}
	buf_printf(out, "Risk: %s\n", json_get_text(validation, "risk", "unknown"));
	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *finding = json_array_get(findings, i);
		const char *message = json_get_text(finding, "message", "");

		buf_printf(out, "  line %lld: %s, %s: ", json_get_int(finding, "line", 0),
			   json_get_text(finding, "risk", ""), json_get_text(finding, "rule", ""));
		text_append_inert(out, message, strlen(message));
		buf_putc(out, '\n');
	}
}

static void show_attempt(struct buf *out, const json_t *attempt)
{
	const char *description = json_get_text(attempt, "description", ""),
		   *tests = json_get_text(attempt, "tests", NULL);

	buf_printf(out, "\nThe model wrote this %s program%s", json_get_text(attempt, "language", ""),
		   *description ? ": " : ".");
	text_append_inert(out, description, strlen(description));
	buf_putc(out, '\n');
	show_code(out, json_get_text(attempt, "code", ""), json_object_get(attempt, "validation"));
	if (tests) {
		buf_puts(out, "\nAnd these tests:\n");
		show_code(out, tests, json_object_get(attempt, "test_validation"));
	}
}

/* A byte at a time, so that what is typed ahead is left for the next question. */
static bool answered_yes(int cancel_fd)
{
	struct pollfd events[] = { { STDIN_FILENO, POLLIN }, { cancel_fd, POLLIN } };
	AUTO_BUF struct buf answer = { 0 };
	char byte;

	while (poll(events, COUNT_OF(events), -1) > 0 && !events[1].revents && read(STDIN_FILENO, &byte, 1) == 1) {
		if (byte == '\n' || byte == '\r')
			return strcasecmp(buf_text(&answer), "y") == 0 || strcasecmp(buf_text(&answer), "yes") == 0;
		buf_append(&answer, &byte, byte != ' ');
	}
	return false;
}

static const char *ask_at_terminal(void *context, const json_t *attempt)
{
	const struct task *task = context;
	AUTO_BUF struct buf question = { 0 };

	if (!isatty(STDIN_FILENO))
		return "there is no terminal at which to approve the code; give --yes to run it unasked";
	show_attempt(&question, attempt);
	buf_puts(&question, "Run it in the sandbox? [y/N] ");
	cli_write(STDERR_FILENO, question.data, question.length);
	/* Whoever answers must have seen the code, wherever our messages go. */
	if (!isatty(STDERR_FILENO) && cli_write(STDIN_FILENO, question.data, question.length) < 0) {
		AUTO_CLOSE int terminal = open("/dev/tty", O_WRONLY | O_CLOEXEC);

		if (terminal < 0 || cli_write(terminal, question.data, question.length) < 0)
			return "the code could not be shown at the terminal";
	}
	return answered_yes(task->cancel_fd) ? NULL : "the code was not approved";
}

static void say_retrying(void *context, const json_t *attempt)
{
	cli_say("attempt %lld: %s; asking the model again", json_get_int(attempt, "number", 0),
		json_get_text(attempt, "outcome", ""));
}

/* At a terminal the text is made inert. Elsewhere it is data, and is passed on exactly. */
static void pass_on(int fd, const json_t *object, const char *key)
{
	AUTO_BUF struct buf text = { 0 }, visible = { 0 };

	json_get_bytes(object, key, &text);
	for (size_t at = 0; isatty(fd) && at < text.length;) {
		const char *end = memchr(text.data + at, '\n', text.length - at) ?: text.data + text.length;

		append_visible(&visible, text.data + at, (size_t)(end - text.data) - at);
		buf_putc(&visible, '\n');
		at = (size_t)(end - text.data) + 1;
	}

	const struct buf *shown = visible.length ? &visible : &text;
	if (cli_write(fd, shown->data, shown->length) < 0 && fd == STDOUT_FILENO)
		cli_print("\n"); /* fails in the same way, which makes the program say so and exit with an error */
}

static void show_result(const json_t *result)
{
	const char *status = json_get_text(result, "status", "");
	const json_t *ran = json_object_get(result, "result");

	if (text_equal(status, "generated")) {
		pass_on(STDOUT_FILENO, result, "code");
		if (json_get_text(result, "tests", NULL)) {
			cli_print("\n");
			pass_on(STDOUT_FILENO, result, "tests");
		}
	} else if (text_equal(status, "ok")) {
		pass_on(STDOUT_FILENO, ran, "stdout");
		pass_on(STDERR_FILENO, ran, "stderr");
		if (json_is_object(json_object_get(result, "test_result")))
			cli_say("the tests passed");
	} else {
		AUTO_FREE char *reason = xasprintf("%s: %s", status, json_get_text(result, "error", ""));

		execution_say_lines(reason);
	}
}

static int exit_code_of(const char *status)
{
	if (cli_caught_signal())
		return 128 + cli_caught_signal();
	if (text_equal(status, "ok") || text_equal(status, "generated"))
		return EXIT_PASSED;
	return text_equal(status, "sandbox_error") ? EXIT_UNJUDGED : EXIT_FAILED;
}

static int run(const struct args *args)
{
	const struct setup_defaults defaults = { "task" };
	__attribute__((cleanup(texts_free))) struct texts texts = { 0 };
	AUTO_SETUP struct setup setup = { 0 };
	AUTO_CHAT_SETTINGS struct chat_settings model = CHAT_SETTINGS_INIT;
	AUTO_SUBMISSION struct submission submission = { 0 };
	AUTO_EXECUTOR struct executor *executor = NULL;
	struct task task = { .model = &model,
			     .submission = &submission,
			     .dry_run = args_has(args, "dry-run"),
			     .approve = args_has(args, "yes") ? NULL : ask_at_terminal,
			     .retrying = say_retrying,
			     .context = &task };
	struct error err;

	if (read_brief(args, &texts, &task.brief, &err) < 0 || setup_open(args, &defaults, &setup, &err) < 0 ||
	    model_read_flags(args, &model, &task.retries, &err) < 0 || chat_settings_require(&model, &err) < 0 ||
	    setup_read_submission(args, &setup, &submission, &err) < 0 || read_input(args, &submission.job, &err) < 0 ||
	    executor_open(&setup.options, &executor, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	AUTO_CLOSE int signal_fd = cli_catch_signals(&err);
	task.cancel_fd = signal_fd;

	json_auto_t *result = pipeline_run(executor, &task);
	if (args_has(args, "json"))
		cli_print_json(result);
	else
		show_result(result);
	if (execution_save_files(args, json_object_get(result, "result"), &err) < 0 ||
	    audit_check(setup.audit, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	return exit_code_of(json_get_text(result, "status", NULL));
}

const struct command command_task = {
	.name = "task",
	.summary = "have a model write a program, then validate, approve, run and refine it",
	.usage = "[FLAGS] PROMPT",
	.examples = "# With OPENAI_BASE_URL set, and OPENAI_API_KEY if the endpoint needs one.\n"
		    "sandproof task 'Print the first ten primes'\n"
		    "sandproof task --yes --tests --file sales.csv --collect '*.json' 'Total sales.csv by region'",
	.flags = { flags, model_flags, file_flags, execution_flags, limit_flags },
	.run = run,
};
