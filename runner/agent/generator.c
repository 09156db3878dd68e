#include "agent/generator.h"

#include <ctype.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "config/settings.h"

/* How tests reach the program, which is also in the work directory as main.py, main.js or main.sh. */
static const struct test_harness {
	const char *language;
	bool repeats_program; /* the only way to see a script's top-level names in JavaScript */
	const char *before, *after;
	const char *advice;
	const char *call[3]; /* around a name, twice: calls it if it is a function */
} harnesses[] = {
	{ "python", false, "from main import *; print('" GENERATOR_TESTS_BEGIN "', flush=True)\n",
	  /* Tests in the style of pytest or unittest would otherwise pass without ever being called. */
	  "\nimport inspect as _inspect, unittest as _unittest\n"
	  "_own = [x for x in list(globals().values()) if getattr(x, '__module__', None) == '__main__']\n"
	  "for _test in filter(_inspect.isfunction, _own):\n"
	  "    if _test.__name__.startswith('test') and not _test.__code__.co_argcount:\n"
	  "        _test()\n"
	  "for _case in filter(_inspect.isclass, _own):\n"
	  "    if _case.__name__.startswith('Test') and not issubclass(_case, _unittest.TestCase):\n"
	  "        [getattr(_case(), _name)() for _name in vars(_case) if _name.startswith('test')]\n"
	  "if any(issubclass(x, _unittest.TestCase) for x in filter(_inspect.isclass, _own)):\n"
	  "    _unittest.main(argv=['tests'])\n",
	  "In Python, use plain assert statements." },
	{ "javascript",
	  true,
	  "\n;console.log('" GENERATOR_TESTS_BEGIN "');\n{\n",
	  "\n}\n",
	  "In JavaScript, use CommonJS and require('assert').",
	  { "\n;if (typeof ", " === 'function') ", "();" } },
	{ "bash",
	  false,
	  "source ./main.sh; echo '" GENERATOR_TESTS_BEGIN "'; set -e\n",
	  "\n",
	  "In Bash, each failing command fails the tests.",
	  { "\n(exit $?); if declare -F ", " >/dev/null; then ", "; fi" } },
};

static void add_message(struct generator *generator, const char *role, const struct buf *text)
{
	json_array_append_new(generator->messages, json_pack("{ss so}", "role", role, "content",
							     json_from_bytes(buf_text(text), text->length)));
}

static bool may_write(const struct brief *brief, const struct language *language)
{
	if (brief->language)
		return language == brief->language;
	return language_if_validated(language) && (!brief->offered || strv_contains(brief->offered, language->name));
}

static void write_rules(const struct brief *brief, const struct job *job, struct buf *out)
{
	size_t choices = 0;

	buf_puts(out, "You write small, complete programs, which are checked and then run in a sandbox.\nWrite in");
	for (const struct language *language = languages; language->name; language++)
		if (may_write(brief, language))
			buf_printf(out, "%s %s", ++choices == 2 ? ", unless the task calls for another of:" : "",
				   language->name);
	buf_puts(out, ".\n");
	buf_printf(out,
		   "Use only the standard library. The program has %s, %s of memory and %s; it can write only to its "
		   "working directory. Code that evaluates strings, or starts other programs from Python or "
		   "JavaScript, is refused. Print the result on standard output, and exit with 0 on success.\n",
		   units_duration(job->limits.of[LIMIT_TIMEOUT]).text,
		   units_size((int64_t)job->limits.of[LIMIT_MEMORY]).text, job->network ? "a network" : "no network");
	buf_printf(out,
		   "Reply with one JSON object and nothing else: {\"language\": \"...\", \"description\": \"one "
		   "sentence\", \"code\": \"the whole program\"%s}\n",
		   brief->tests ? ", \"tests\": \"the test code\"" : "");
}

static void write_test_request(const struct brief *brief, struct buf *out)
{
	buf_puts(out, "\n\nAlso write tests, in the same language. They run after the program, with its top-level "
		      "functions in scope, so the program must not exit when it succeeds. They must exit with a code "
		      "other than 0 if any check fails.");
	for (size_t i = 0; i < COUNT_OF(harnesses); i++)
		if (may_write(brief, language_named(harnesses[i].language)))
			buf_printf(out, " %s", harnesses[i].advice);
}

static void write_request(const struct brief *brief, const struct job *job, struct buf *out)
{
	if (brief->earlier_code)
		buf_printf(out, "Here is a program:\n\n````\n%s\n````\n\nChange it as this feedback asks: %s",
			   brief->earlier_code, brief->task);
	else
		buf_printf(out, "Task: %s", brief->task);
	if (brief->context)
		buf_printf(out, "\n\nContext:\n%s", brief->context);
	for (size_t i = 0; i < job->file_count; i++)
		buf_printf(out, "%s %s", i ? "," : "\n\nFiles in its working directory:", job->files[i].name);
	for (size_t i = 0; i < job->args.count; i++) {
		buf_puts(out, i ? " " : "\n\nIts arguments: ");
		text_append_shell_word(out, job->args.items[i]);
	}
	if (job->input.length > 0)
		buf_printf(out, "\n\nIt is given %zu bytes on standard input.", job->input.length);
	if (brief->tests)
		write_test_request(brief, out);
}

void generator_open(struct generator *generator, const struct chat_settings *settings, const struct brief *brief,
		    const struct job *job, int cancel_fd)
{
	AUTO_BUF struct buf rules = { 0 }, request = { 0 };

	*generator = (struct generator){ .chat = { settings, cancel_fd }, .brief = brief, .messages = json_array() };
	write_rules(brief, job, &rules);
	write_request(brief, job, &request);
	add_message(generator, "system", &rules);
	add_message(generator, "user", &request);
}

static int read_reply(const struct brief *brief, const struct buf *reply, bool cut_off, struct draft *draft,
		      struct error *err)
{
	if (cut_off)
		return error_fail(err, "the reply was cut off at the limit on its length");
	if (reply_parse(buf_text(reply), reply->length, brief->language, draft, err) < 0)
		return error_result(err);
	if (!may_write(brief, draft->language))
		return error_fail(err, "the reply is in %s, which is not offered here", draft->language->name);
	if (!brief->tests)
		buf_free(&draft->tests);
	return brief->tests && !draft->tests.length ? error_fail(err, "the reply holds no tests") : 0;
}

static int ask_model(struct generator *generator, struct draft *draft, struct error *err)
{
	AUTO_BUF struct buf reply = { 0 };
	bool cut_off = false;

	if (chat_complete(&generator->chat, generator->messages, &reply, &cut_off, err) < 0)
		return error_result(err);

	int r = read_reply(generator->brief, &reply, cut_off, draft, err);
	if (!reply.length)
		buf_puts(&reply, "(nothing)"); /* some servers refuse a message that is empty */
	add_message(generator, "assistant", &reply);
	if (r < 0) {
		secret_redact_error(err);
		err->code = EBADMSG;
		return error_result(err);
	}
	/* An endpoint sees the key, so it could write it into the program. */
	if (generator->chat.settings->key_is_secret) {
		secret_redact(&draft->code);
		secret_redact(&draft->tests);
		secret_redact(&draft->description);
	}
	return 0;
}

int generator_ask(struct generator *generator, const char *feedback, struct draft *draft, struct error *err)
{
	AUTO_BUF struct buf request = { 0 };

	if (feedback) {
		buf_printf(&request,
			   "That did not work: %s\n\nReply with the whole corrected program, in the same form.",
			   feedback);
		add_message(generator, "user", &request);
	}
	++*(feedback || generator->brief->earlier_code ? &generator->refinements : &generator->generations);

	int r = ask_model(generator, draft, err);
	generator->failures += r < 0;
	return r;
}

void generator_close(struct generator *generator)
{
	chat_close(&generator->chat);
	json_decref(TAKE(generator->messages));
}

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

/* A test function that is named only where it is defined would pass without ever being called. */
static void call_idle_tests(const struct test_harness *harness, const struct draft *draft, struct buf *out)
{
	json_auto_t *mentions = json_object();
	const char *name;
	json_t *count;

	for (const char *at = buf_text(&draft->tests); harness->call[0] && *at; at += name_length(at) ?: 1) {
		AUTO_FREE char *word = text_starts_with(at, "test") ? xstrndup(at, name_length(at)) : NULL;

		if (word)
			json_object_set_new(mentions, word, json_integer(json_get_int(mentions, word, 0) + 1));
	}
	json_object_foreach (mentions, name, count)
		if (json_integer_value(count) == 1 && !text_equal(name, "test") &&
		    !strstr(buf_text(&draft->code), name))
			buf_printf(out, "%s%s%s%s%s", harness->call[0], name, harness->call[1], name, harness->call[2]);
}

int generator_test_job(const struct draft *draft, struct job *job, struct error *err)
{
	const char *extension = draft->language->extensions[0];
	AUTO_FREE char *program = xasprintf("main%s", extension);

	for (const struct test_harness *harness = harnesses; harness < harnesses + COUNT_OF(harnesses); harness++) {
		if (!text_equal(harness->language, draft->language->name))
			continue;
		job->language = draft->language;
		job->name = xasprintf("test_main%s", extension);
		buf_printf(&job->code, "%s%s%s", harness->repeats_program ? buf_text(&draft->code) : "",
			   harness->before, buf_text(&draft->tests));
		call_idle_tests(harness, draft, &job->code);
		buf_puts(&job->code, harness->after);
		return job_add_file(job, program, draft->code.data, draft->code.length, false, err);
	}
	return error_fail(err, "tests cannot be run in %s", draft->language->name);
}
