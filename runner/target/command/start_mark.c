#include "target/command/start_mark.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"

#define SHELL "/bin/sh"
#define LONGEST_QUOTED 700
#define EXTRA_BYTES 4096 /* held beyond the cap, so that a small one hides neither the mark nor a message */

static int write_finder(const struct start_mark *start_mark, const struct target *target,
			const struct language *language, const char *path, struct error *err)
{
	AUTO_STRV struct strv candidates = { 0 };
	AUTO_BUF struct buf script = { 0 };

	launcher_candidates(target, language, &candidates);
	buf_puts(&script, "for _tool in");
	for (size_t i = 0; i < candidates.count; i++) {
		buf_putc(&script, ' ');
		text_append_shell_word(&script, candidates.items[i]);
	}
	buf_printf(&script,
		   "; do\n"
		   "\t_found=$(PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin; command -v \"$_tool\") &&\n"
		   "\t\t[ -x \"$_found\" ] && { printf %s; exec \"$_found\" \"$@\"; }\n"
		   "done\n"
		   "echo \"no $_tool was found in it; the target file's 'languages' can say where it is\" >&2\n"
		   "exit 127\n",
		   start_mark->mark);
	if (file_create(AT_FDCWD, path, script.data, script.length, 0644) < 0)
		return error_set(err, errno, "cannot write %s", path);
	return 0;
}

int start_mark_make(struct start_mark *start_mark, const struct target *target, const struct language *language,
		    const char *folder, struct strv *words, struct error *err)
{
	if (random_hex(start_mark->mark, sizeof start_mark->mark, err) < 0)
		return error_result(err);
	strv_add(words, SHELL);
	if (language) {
		strv_addf(words, "%s/.interpreter", folder);
		return write_finder(start_mark, target, language, words->items[words->count - 1], err);
	}
	/* Such a launcher may not show the folder. */
	strv_add(words, "-c");
	strv_addf(words, "printf %s; exec \"$@\"", start_mark->mark);
	strv_add(words, "sh");
	return 0;
}

void start_mark_attach(struct start_mark *start_mark, struct streams *streams, const struct exec_io *io, size_t cap,
		       struct exec_result *result)
{
	struct exec_io kept = *io;

	start_mark->holding = start_mark->mark[0];
	start_mark->io = *io;
	start_mark->cap = cap;
	kept.out_fd = kept.err_fd = -1;
	streams_attach(streams, start_mark->holding ? &kept : io, start_mark->holding ? SIZE_MAX : cap, result);
}

/* What was held goes where it would have gone. */
static void release(struct start_mark *start_mark, struct streams *streams)
{
	struct exec_result *result = streams->result;

	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
		struct buf *held = stream == STDOUT_FILENO ? &result->out : &result->err;

		if (held->length > start_mark->cap) {
			buf_truncate(held, start_mark->cap);
			result->truncated = true;
		}
		streams->passed[stream] = held->length;
		if ((stream == STDOUT_FILENO ? start_mark->io.out_fd : start_mark->io.err_fd) >= 0) {
			buf_append(&streams->queued[stream], buf_text(held), held->length);
			buf_free(held);
		}
	}
	streams->io.out_fd = start_mark->io.out_fd;
	streams->io.err_fd = start_mark->io.err_fd;
	streams->cap = start_mark->cap;
	start_mark->holding = false;
}

void start_mark_listen(struct start_mark *start_mark, struct streams *streams)
{
	struct buf *out = &streams->result->out, *err = &streams->result->err;
	size_t length = strlen(start_mark->mark), most = start_mark->cap + EXTRA_BYTES;

	if (!start_mark->holding)
		return;
	if (err->length > most)
		buf_truncate(err, most);
	if (out->length < length)
		return;

	char *mark =
		memmem(out->data + start_mark->searched, out->length - start_mark->searched, start_mark->mark, length);
	start_mark->searched = out->length - length;
	if (mark) {
		memmove(mark, mark + length, (size_t)(out->data + out->length - mark) - length);
		buf_truncate(out, out->length - length);
	}
	if (mark || out->length > most)
		release(start_mark, streams);
}

bool start_mark_withdraw(struct start_mark *start_mark, struct streams *streams)
{
	struct exec_result *result = streams->result;
	const char *said = buf_text(&result->err);

	if (!start_mark->holding || result->status != EXEC_FAILED || result->cancelled || !strstr(said, SHELL) ||
	    !strcasestr(said, "no such file"))
		return false;
	buf_free(&result->out);
	buf_free(&result->err);
	release(start_mark, streams);
	return true;
}

int start_mark_finish(struct start_mark *start_mark, struct streams *streams, struct error *err)
{
	struct exec_result *result = streams->result;
	const char *said = buf_text(&result->err);
	int length = (int)strnlen(said, LONGEST_QUOTED), r = 0;

	if (!start_mark->holding)
		return 0;
	while (length > 0 && isspace((unsigned char)said[length - 1]))
		length--;
	if (result->status == EXEC_FAILED && !result->cancelled) {
		r = error_fail(err, "the launcher %s %d before it started the program%s%.*s",
			       result->signal ? "died of signal" : "exited with code",
			       result->signal ?: result->exit_code, length ? ": " : "", length, said);
		/* Where stderr is passed on, the message would stand there twice. */
		if (start_mark->io.err_fd >= 0 && result->err.length <= LONGEST_QUOTED)
			buf_free(&result->err);
	}
	release(start_mark, streams);
	return r;
}
