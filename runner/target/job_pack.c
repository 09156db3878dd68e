/* A job as bytes. Each piece carries its length and each list its count, so no two jobs are spelled alike. */
#include <string.h>

#include "target/job.h"

#define PACK_VALUE(out, value) buf_append((out), &(value), sizeof(value))
#define UNPACK_VALUE(in, value) unpack_raw((in), &(value), sizeof(value))

static void pack_bytes(struct buf *out, const char *bytes, size_t length)
{
	PACK_VALUE(out, length);
	buf_append(out, bytes, length);
}

static void pack_text(struct buf *out, const char *text)
{
	pack_bytes(out, text ?: "", strlen(text ?: ""));
}

void job_pack_list(const struct strv *list, struct buf *out)
{
	PACK_VALUE(out, list->count);
	for (size_t i = 0; i < list->count; i++)
		pack_text(out, list->items[i]);
}

void job_pack(const struct job *job, struct buf *out)
{
	const bool flags[] = { job->compiled, job->network, job->require_cgroup, job->bare };

	pack_text(out, job->language ? job->language->name : NULL);
	pack_text(out, job->name);
	pack_text(out, job->interpreter);
	pack_text(out, job->wrapper);
	pack_bytes(out, buf_text(&job->code), job->code.length);
	pack_bytes(out, buf_text(&job->input), job->input.length);
	job_pack_list(&job->args, out);
	job_pack_list(&job->env, out);
	for (size_t i = 0; i < job_grant_count; i++)
		job_pack_list(job_grant(job, i), out);
	job_pack_list(&job->compile.args, out);
	PACK_VALUE(out, job->compile.limits);
	PACK_VALUE(out, job->placed_words);
	PACK_VALUE(out, job->limits);
	PACK_VALUE(out, flags);
	PACK_VALUE(out, job->file_count);
	for (const struct job_file *file = job->files; file < job->files + job->file_count; file++) {
		pack_text(out, file->name);
		pack_bytes(out, buf_text(&file->bytes), file->bytes.length);
		PACK_VALUE(out, file->executable);
		PACK_VALUE(out, file->in_code);
	}
}

/* Past the end everything reads as zero, and `overrun` says so. */
struct unpacker {
	const char *at;
	size_t left;
	bool overrun;
};

static const char *advance(struct unpacker *in, size_t length)
{
	in->overrun |= length > in->left;
	if (in->overrun)
		return NULL;
	in->left -= length;
	in->at += length;
	return in->at - length;
}

static void unpack_raw(struct unpacker *in, void *value, size_t size)
{
	const char *bytes = advance(in, size);

	if (bytes)
		memcpy(value, bytes, size);
}

/* Each item takes at least a byte, so a damaged count cannot ask for more memory than the input has. */
static size_t unpack_count(struct unpacker *in)
{
	size_t count = 0;

	UNPACK_VALUE(in, count);
	in->overrun |= count > in->left;
	return in->overrun ? 0 : count;
}

static struct buf unpack_bytes(struct unpacker *in)
{
	size_t length = unpack_count(in);
	struct buf bytes = { 0 };

	if (length > 0)
		buf_append(&bytes, advance(in, length), length);
	return bytes;
}

/* NULL for an empty one. */
static char *unpack_text(struct unpacker *in)
{
	return unpack_bytes(in).data;
}

static void unpack_list(struct unpacker *in, struct strv *list)
{
	for (size_t count = unpack_count(in); count > 0; count--)
		strv_add_owned(list, unpack_text(in) ?: xstrdup(""));
}

int job_unpack(const struct buf *packed, struct job *job, struct error *err)
{
	struct unpacker in = { packed->data, packed->length };
	AUTO_FREE char *language = unpack_text(&in);

	job->name = unpack_text(&in);
	job->interpreter = unpack_text(&in);
	job->wrapper = unpack_text(&in);
	job->code = unpack_bytes(&in);
	job->input = unpack_bytes(&in);
	unpack_list(&in, &job->args);
	unpack_list(&in, &job->env);
	for (size_t i = 0; i < job_grant_count; i++)
		unpack_list(&in, job_grant(job, i));
	unpack_list(&in, &job->compile.args);
	UNPACK_VALUE(&in, job->compile.limits);
	UNPACK_VALUE(&in, job->placed_words);
	UNPACK_VALUE(&in, job->limits);
	UNPACK_VALUE(&in, job->compiled);
	UNPACK_VALUE(&in, job->network);
	UNPACK_VALUE(&in, job->require_cgroup);
	UNPACK_VALUE(&in, job->bare);
	job->file_count = unpack_count(&in);
	job->files = xcalloc(job->file_count + 1, sizeof *job->files);
	for (struct job_file *file = job->files; file < job->files + job->file_count; file++) {
		file->name = unpack_text(&in);
		file->bytes = unpack_bytes(&in);
		UNPACK_VALUE(&in, file->executable);
		UNPACK_VALUE(&in, file->in_code);
	}
	if (in.overrun || in.left > 0)
		return error_fail(err, "the job was not written by this program");
	return language ? language_find(language, &job->language, err) : 0;
}
