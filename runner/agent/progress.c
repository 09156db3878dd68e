#include "agent/progress.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "base/json.h"

#define GAP_NS 100000000L /* between two pieces */
#define SECOND_NS 1000000000L

struct progress {
	progress_send *send;
	void *context;
	size_t longest;
	pthread_t sender;

	pthread_mutex_t lock; /* for all that follows */
	pthread_cond_t changed;
	struct buf ready;
	struct buf begun[STDERR_FILENO + 1]; /* a character of which a stream has given only a part */
	size_t bytes, left_out;
	bool finished;
};

static bool continues_character(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

static size_t whole_characters(const struct buf *text)
{
	for (size_t have = 1; have < 4 && have <= text->length; have++) {
		unsigned char byte = (unsigned char)text->data[text->length - have];
		size_t needs = 1U + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);

		if (!continues_character((char)byte))
			return text->length - (have < needs ? have : 0);
	}
	return text->length;
}

static void make_ready(struct progress *progress, struct buf *text, size_t length)
{
	struct buf *ready = &progress->ready;

	if (length == 0)
		return;
	buf_append(ready, text->data, length);
	buf_consume(text, length);
	progress->bytes += length;
	if (ready->length <= progress->longest)
		return;

	size_t excess = ready->length - progress->longest;
	for (int i = 0; i < 3 && continues_character(ready->data[excess]); i++)
		excess++;
	buf_consume(ready, excess);
	progress->left_out += excess;
}

static void take_output(void *context, int stream, const char *bytes, size_t length)
{
	struct progress *progress = context;

	pthread_mutex_lock(&progress->lock);
	buf_append(&progress->begun[stream], bytes, length);
	make_ready(progress, &progress->begun[stream], whole_characters(&progress->begun[stream]));
	pthread_cond_signal(&progress->changed);
	pthread_mutex_unlock(&progress->lock);
}

/* Needs the lock, and lets go of it while it sends. */
static void send_ready(struct progress *progress)
{
	AUTO_BUF struct buf piece = { 0 };
	size_t bytes = progress->bytes;

	if (progress->left_out > 0)
		buf_printf(&piece, "[... %zu bytes left out ...]\n", TAKE_VALUE(progress->left_out, 0));
	buf_append(&piece, progress->ready.data, progress->ready.length);
	buf_truncate(&progress->ready, 0);
	pthread_mutex_unlock(&progress->lock);

	json_auto_t *text = json_from_bytes(piece.data, piece.length);
	progress->send(progress->context, text, bytes);
	pthread_mutex_lock(&progress->lock);
}

static void keep_gap(struct progress *progress)
{
	struct timespec until;

	clock_gettime(CLOCK_MONOTONIC, &until);
	until = (struct timespec){ until.tv_sec + (until.tv_nsec + GAP_NS) / SECOND_NS,
				   (until.tv_nsec + GAP_NS) % SECOND_NS };
	while (!progress->finished &&
	       pthread_cond_clockwait(&progress->changed, &progress->lock, CLOCK_MONOTONIC, &until) == 0)
		;
}

static void *send_all(void *argument)
{
	struct progress *progress = argument;

	pthread_mutex_lock(&progress->lock);
	while (!progress->finished || progress->ready.length > 0) {
		if (progress->ready.length == 0) {
			pthread_cond_wait(&progress->changed, &progress->lock);
			continue;
		}
		send_ready(progress);
		keep_gap(progress);
	}
	pthread_mutex_unlock(&progress->lock);
	return NULL;
}

struct progress *progress_start(struct exec_io *io, size_t longest, progress_send *send, void *context)
{
	AUTO_FREE struct progress *progress = xmalloc(sizeof *progress);

	*progress = (struct progress){ send, context, longest, .lock = PTHREAD_MUTEX_INITIALIZER,
				       .changed = PTHREAD_COND_INITIALIZER };
	if (pthread_create(&progress->sender, NULL, send_all, progress) != 0)
		return NULL;
	io->on_output = take_output;
	io->context = progress;
	return TAKE(progress);
}

void progress_finish(struct progress *progress)
{
	if (!progress)
		return;
	pthread_mutex_lock(&progress->lock);
	for (size_t i = 0; i < COUNT_OF(progress->begun); i++) {
		make_ready(progress, &progress->begun[i], progress->begun[i].length);
		buf_free(&progress->begun[i]);
	}
	progress->finished = true;
	pthread_cond_signal(&progress->changed);
	pthread_mutex_unlock(&progress->lock);
	pthread_join(progress->sender, NULL);
	buf_free(&progress->ready);
	free(progress);
}
