/* A job as one script for adapters/supervise.sh, and what that script prints as a result. */
#include <signal.h>
#include <stdio.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "target/cloud/ops.h"
#include "target/stage.h"

#define MARK_FORMAT "@@sandproof-%s"
#define LONGEST_LAST_LINE 128
#define EXCERPT 300

struct transcript {
	const struct remote *remote;
	const struct exec_io *io;
	struct exec_result *result;
	char mark[64];
	struct buf held; /* what may belong to the script and not to the program */
	size_t passed[3];
};

static void add_word(struct buf *script, const char *word)
{
	buf_putc(script, ' ');
	text_append_shell_word(script, word);
}

static void add_file(struct buf *script, const struct job_file *file)
{
	AUTO_FREE char *path = xasprintf("%s/%s", file->in_code ? "code" : "work", file->name);

	buf_puts(script, "put");
	add_word(script, path);
	buf_printf(script, " %s <<'.'\n", file->executable ? "executable" : "plain");
	base64_encode(script, buf_text(&file->bytes), file->bytes.length);
	buf_puts(script, "\n.\n");
}

/* Only the script knows its paths, so a word holds one as the name of a variable between two `sign`s. */
static void add_word_with_variables(struct buf *script, const char *word, const char *sign)
{
	bool is_variable = false;

	buf_putc(script, ' ');
	for (const char *end; (end = strstr(word, sign)); word = end + strlen(sign), is_variable = !is_variable) {
		AUTO_FREE char *piece = xstrndup(word, (size_t)(end - word));

		if (is_variable)
			buf_printf(script, "\"$%s\"", piece);
		else
			text_append_shell_word(script, piece);
	}
	text_append_shell_word(script, word);
}

static void add_search(struct buf *script, const struct job *job, const struct target_definition *definition)
{
	const char *chosen = job->language ? definition_tool(definition, job->language) : job->args.items[0];

	if (job_runs_own_file(job))
		return;
	buf_puts(script, "find_program");
	if (chosen)
		add_word(script, chosen);
	for (size_t i = 0; !chosen && job->language && job->language->commands[i]; i++)
		add_word(script, job->language->commands[i]);
	buf_putc(script, '\n');
}

int script_write(const struct remote *remote, const struct buf *input, struct buf *script, struct error *err)
{
	AUTO_FREE char *supervisor = paths_bundled(BUNDLE_ADAPTERS, "supervise.sh");
	const struct job *job = remote->job;
	const char *sign = remote->run; /* random, so no job holds it */
	AUTO_FREE char *tool = xasprintf("%sprogram%s", sign, sign), *code = xasprintf("%shome%s/code", sign, sign),
		       *work = xasprintf("%shome%s/work", sign, sign);
	AUTO_STAGE struct stage stage;

	stage_job(job, &(struct stage_places){ tool, code, work }, &stage);
	if (file_read(supervisor, MIB, script, err) < 0)
		return error_result(err);
	buf_printf(script, "begin " MARK_FORMAT " %.3f ", remote->run, job->limits.of[LIMIT_TIMEOUT]);
	if (remote->merged)
		buf_printf(script, "%.0f", job->limits.of[LIMIT_OUTPUT]);
	buf_puts(script, "\nvariables=(");
	for (size_t i = 0; i < job->env.count; i++)
		add_word(script, job->env.items[i]);
	buf_puts(script, " )\n");
	add_file(script, &(struct job_file){ ".input", *input, .in_code = true });
	if (remote->input_open)
		buf_puts(script, "keep_input_open\n");
	for (size_t i = 0; i < stage.file_count; i++)
		add_file(script, &stage.files[i]);
	add_search(script, job, &remote->account->target->definition);
	buf_puts(script, "run");
	for (size_t i = 0; i < stage.argv.count; i++)
		add_word_with_variables(script, stage.argv.items[i], sign);
	buf_putc(script, '\n');
	return 0;
}

struct transcript *transcript_new(const struct remote *remote, const struct exec_io *io, struct exec_result *result)
{
	struct transcript *transcript = xmalloc(sizeof *transcript);

	*transcript = (struct transcript){ .remote = remote, .io = io, .result = result };
	snprintf(transcript->mark, sizeof transcript->mark, MARK_FORMAT " ", remote->run);
	return transcript;
}

void transcript_free(struct transcript **transcript)
{
	if (*transcript)
		buf_free(&(*transcript)->held);
	free(TAKE(*transcript));
}

static void deliver(struct transcript *transcript, int stream, const char *bytes, size_t length)
{
	const struct job *job = transcript->remote->job;
	size_t room = job->uncut ? length : (size_t)job->limits.of[LIMIT_OUTPUT] - transcript->passed[stream];
	int fd = stream == 1 ? transcript->io->out_fd : transcript->io->err_fd;

	if (length > room) {
		length = room;
		transcript->result->truncated = true;
	}
	transcript->passed[stream] += length;
	if (fd < 0)
		buf_append(stream == 1 ? &transcript->result->out : &transcript->result->err, bytes, length);
	else if (fd_write_all(fd, bytes, length) < 0)
		transcript->result->truncated = true;
}

/* How much of what is held cannot be the beginning of the script's last line. */
static size_t programs_part(const struct transcript *transcript)
{
	const struct buf *held = &transcript->held;
	size_t mark_length = strlen(transcript->mark);

	for (size_t at = held->length > LONGEST_LAST_LINE ? held->length - LONGEST_LAST_LINE : 0; at < held->length;
	     at++) {
		size_t left = held->length - at;

		if (memcmp(held->data + at, transcript->mark, left < mark_length ? left : mark_length) == 0)
			return at;
	}
	return held->length;
}

void transcript_add(struct transcript *transcript, int stream, const char *bytes, size_t length)
{
	const struct remote *remote = transcript->remote;

	if (remote->whole || (!remote->merged && stream == 1)) {
		deliver(transcript, stream, bytes, length);
		return;
	}
	/* Two streams in base64, with their line breaks, stay below this. */
	if ((double)transcript->held.length < 3 * remote->job->limits.of[LIMIT_OUTPUT] + MIB)
		buf_append(&transcript->held, bytes, length);
	if (!remote->merged) {
		size_t part = programs_part(transcript);

		deliver(transcript, 2, buf_text(&transcript->held), part);
		buf_consume(&transcript->held, part);
	}
}

struct marked_line {
	char word[16];
	long number, cut;
	const char *rest; /* what follows it, or NULL if there was no such line */
};

static struct marked_line next_line(const struct transcript *transcript, const char *from)
{
	const char *end = buf_text(&transcript->held) + transcript->held.length;
	const char *at = memmem(from, (size_t)(end - from), transcript->mark, strlen(transcript->mark));
	struct marked_line line = { 0 };
	char *after;

	if (!at)
		return line;
	at += strlen(transcript->mark);
	snprintf(line.word, sizeof line.word, "%.*s", (int)strcspn(at, " \n"), at);
	line.number = strtol(at + strlen(line.word), &after, 10);
	line.cut = strtol(after, &after, 10);
	/* A line that was cut short could give "exit 1" for "exit 10". */
	if (line.number >= 0 && line.number <= 255 && after[*after == '\r'] == '\n')
		line.rest = after;
	return line;
}

/* Delivers the streams that a merged transcript holds, and gives the last line. */
static struct marked_line read_lines(struct transcript *transcript)
{
	struct marked_line line = next_line(transcript, buf_text(&transcript->held));

	while (line.rest && text_equal(line.word, "stream")) {
		AUTO_BUF struct buf bytes = { 0 };

		if (!base64_decode(&bytes, line.rest, strcspn(line.rest, "@")))
			return (struct marked_line){ 0 };
		deliver(transcript, line.number == 1 ? 1 : 2, buf_text(&bytes), bytes.length);
		line = next_line(transcript, line.rest);
	}
	return line;
}

static int fail_with_output(const struct transcript *transcript, const char *what, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	const struct buf *said = transcript->remote->merged ? &transcript->held : &transcript->result->err;

	buf_puts(&text, buf_text(said));
	secret_redact(&text);
	buf_truncate(&text, strcspn(buf_text(&text), "@"));
	return error_fail(err, "%s%s%.*s", what, text.length ? ": " : "", EXCERPT, buf_text(&text));
}

static void set_ending(struct exec_result *result, struct ending ending)
{
	result->truncated |= ending.truncated;
	result->signal = ending.timed_out ? SIGKILL : ending.signal;
	result->exit_code = result->signal ? -1 : ending.exit_code;
	result->status = ending.timed_out ? EXEC_TIMEOUT : result->exit_code == 0 ? EXEC_OK : EXEC_FAILED;
}

/* Without the script's last line, only the provider's word is left. */
static int end_unsupervised(struct transcript *transcript, struct ending ending, struct error *err)
{
	const struct remote *remote = transcript->remote;

	if (!ending.timed_out && remote->merged && !remote->whole)
		return fail_with_output(transcript, "the command ended without reporting on the program", err);
	if (!ending.timed_out && ending.exit_code < 0 && !ending.signal)
		return fail_with_output(transcript, "the command ended without an exit code", err);
	if (!remote->merged)
		deliver(transcript, 2, buf_text(&transcript->held), transcript->held.length);
	ending.truncated |= remote->merged;
	set_ending(transcript->result, ending);
	return 0;
}

int transcript_end(struct transcript *transcript, struct ending ending, struct error *err)
{
	const struct job *job = transcript->remote->job;
	struct exec_result *result = transcript->result;
	struct marked_line line = read_lines(transcript);

	if (!line.rest)
		return end_unsupervised(transcript, ending, err);
	ending = (struct ending){ .exit_code = -1, .truncated = line.cut };
	if (text_equal(line.word, "exit")) {
		ending.exit_code = (int)line.number;
	} else if (text_equal(line.word, "signal")) {
		ending.signal = (int)line.number;
	} else if (text_equal(line.word, "timeout")) {
		ending.timed_out = true;
	} else if (text_equal(line.word, "missing")) {
		error_record(err, 0, "cannot find %s in the sandbox",
			     job->language ? job->language->name : job->args.items[0]);
		err->code = ENOENT;
		return -ENOENT;
	} else {
		return fail_with_output(transcript, "the job could not be unpacked in the sandbox", err);
	}
	result->enforcement[LIMIT_TIMEOUT] = result->enforcement[LIMIT_OUTPUT] = "runner";
	set_ending(result, ending);
	return 0;
}
