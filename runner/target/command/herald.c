#include "target/command/herald.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"

#define SHELL "/bin/sh"
#define LONGEST_QUOTED 700
#define SPARE_BYTES 4096 /* held beyond the cap, so that a small one hides neither the mark nor a message */

static int write_finder(const struct herald *herald, const struct target *target, const struct language *language,
			const char *path, struct error *err)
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
		   herald->mark);
	if (file_create(AT_FDCWD, path, script.data, script.length, 0644) < 0)
		return error_set(err, errno, "cannot write %s", path);
	return 0;
}

int herald_make(struct herald *herald, const struct target *target, const struct language *language, const char *folder,
		struct strv *words, struct error *err)
{
	if (random_hex(herald->mark, sizeof herald->mark, err) < 0)
		return error_result(err);
	strv_add(words, SHELL);
	if (language) {
		strv_addf(words, "%s/.interpreter", folder);
		return write_finder(herald, target, language, words->items[words->count - 1], err);
	}
	/* Such a launcher may not show the folder. */
	strv_add(words, "-c");
	strv_addf(words, "printf %s; exec \"$@\"", herald->mark);
	strv_add(words, "sh");
	return 0;
}

void herald_attach(struct herald *herald, struct streams *streams, const struct exec_io *io, size_t cap,
		   struct exec_result *result)
{
	struct exec_io kept = *io;

	herald->holding = herald->mark[0];
	herald->io = *io;
	herald->cap = cap;
	kept.out_fd = kept.err_fd = -1;
	streams_attach(streams, herald->holding ? &kept : io, herald->holding ? SIZE_MAX : cap, result);
}

/* What was held goes where it would have gone. */
static void release(struct herald *herald, struct streams *streams)
{
	struct exec_result *result = streams->result;

	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
		struct buf *held = stream == STDOUT_FILENO ? &result->out : &result->err;

		if (held->length > herald->cap) {
			buf_truncate(held, herald->cap);
			result->truncated = true;
		}
		streams->passed[stream] = held->length;
		if ((stream == STDOUT_FILENO ? herald->io.out_fd : herald->io.err_fd) >= 0) {
			buf_append(&streams->queued[stream], buf_text(held), held->length);
			buf_free(held);
		}
	}
	streams->io.out_fd = herald->io.out_fd;
	streams->io.err_fd = herald->io.err_fd;
	streams->cap = herald->cap;
	herald->holding = false;
}

void herald_listen(struct herald *herald, struct streams *streams)
{
	struct buf *out = &streams->result->out, *err = &streams->result->err;
	size_t length = strlen(herald->mark), most = herald->cap + SPARE_BYTES;

	if (!herald->holding)
		return;
	if (err->length > most)
		buf_truncate(err, most);
	if (out->length < length)
		return;

	char *mark = memmem(out->data + herald->searched, out->length - herald->searched, herald->mark, length);
	herald->searched = out->length - length;
	if (mark) {
		memmove(mark, mark + length, (size_t)(out->data + out->length - mark) - length);
		buf_truncate(out, out->length - length);
	}
	if (mark || out->length > most)
		release(herald, streams);
}

bool herald_withdraw(struct herald *herald, struct streams *streams)
{
	struct exec_result *result = streams->result;
	const char *said = buf_text(&result->err);

	if (!herald->holding || result->status != EXEC_FAILED || result->cancelled || !strstr(said, SHELL) ||
	    !strcasestr(said, "no such file"))
		return false;
	buf_free(&result->out);
	buf_free(&result->err);
	release(herald, streams);
	return true;
}

int herald_finish(struct herald *herald, struct streams *streams, struct error *err)
{
	struct exec_result *result = streams->result;
	const char *said = buf_text(&result->err);
	int length = (int)strnlen(said, LONGEST_QUOTED), r = 0;

	if (!herald->holding)
		return 0;
	while (length > 0 && isspace((unsigned char)said[length - 1]))
		length--;
	if (result->status == EXEC_FAILED && !result->cancelled) {
		r = error_fail(err, "the launcher %s %d before it started the program%s%.*s",
			       result->signal ? "died of signal" : "exited with code",
			       result->signal ?: result->exit_code, length ? ": " : "", length, said);
		/* Where stderr is passed on, the message would stand there twice. */
		if (herald->io.err_fd >= 0 && result->err.length <= LONGEST_QUOTED)
			buf_free(&result->err);
	}
	release(herald, streams);
	return r;
}
