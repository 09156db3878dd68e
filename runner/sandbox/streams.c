#include "sandbox/streams.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK 65536

int streams_open(struct streams *streams, struct error *err)
{
	*streams = (struct streams){
		.near = { -1, -1, -1 }, .far = { -1, -1, -1 }, .io = EXEC_IO_INIT, .chunk = xmalloc(CHUNK)
	};
	for (int stream = 0; stream < 3; stream++) {
		int ends[2];

		if (pipe2(ends, O_CLOEXEC) < 0)
			return error_set(err, errno, "cannot make a pipe");
		streams->near[stream] = ends[stream == STDIN_FILENO];
		streams->far[stream] = ends[stream != STDIN_FILENO];
		/* The program may have another id than ours, and opening /dev/stdout checks the pipe's mode. */
		if (fcntl(streams->near[stream], F_SETFL, O_NONBLOCK) < 0 || fchmod(ends[0], 0666) < 0)
			return error_set(err, errno, "cannot set up a pipe");
	}
	return 0;
}

void streams_hand_over(struct streams *streams)
{
	for (int stream = 0; stream < 3; stream++)
		fd_close(&streams->far[stream]);
}

void streams_attach(struct streams *streams, const struct exec_io *io, size_t cap, struct exec_result *result)
{
	streams->io = *io;
	streams->cap = cap;
	streams->result = result;
	memset(streams->passed, 0, sizeof streams->passed);
}

static int destination(const struct streams *streams, int stream)
{
	return stream == STDOUT_FILENO ? streams->io.out_fd : streams->io.err_fd;
}

static struct pollfd input_entry(struct streams *streams)
{
	bool has_bytes = streams->io.input_length > 0 || streams->queued[STDIN_FILENO].length > 0;

	if (!has_bytes && streams->io.input_fd < 0)
		fd_close(&streams->near[STDIN_FILENO]);
	if (has_bytes || streams->near[STDIN_FILENO] < 0)
		return (struct pollfd){ .fd = streams->near[STDIN_FILENO], .events = POLLOUT };
	return (struct pollfd){ .fd = streams->io.input_fd, .events = POLLIN };
}

void streams_watch(struct streams *streams, struct pollfd entries[STREAMS_POLLED])
{
	entries[STDIN_FILENO] = input_entry(streams);
	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
		if (streams->queued[stream].length > 0)
			entries[stream] = (struct pollfd){ .fd = destination(streams, stream), .events = POLLOUT };
		else
			entries[stream] = (struct pollfd){ .fd = streams->near[stream], .events = POLLIN };
	}
}

static bool passing(ssize_t moved)
{
	return moved < 0 && (errno == EAGAIN || errno == EINTR);
}

static void fetch_input(struct streams *streams)
{
	ssize_t got = read(streams->io.input_fd, streams->chunk, CHUNK);

	if (got > 0)
		buf_append(&streams->queued[STDIN_FILENO], streams->chunk, (size_t)got);
	else if (!passing(got))
		streams->io.input_fd = -1;
}

static void feed_input(struct streams *streams)
{
	struct buf *queued = &streams->queued[STDIN_FILENO];
	struct exec_io *io = &streams->io;
	int fd = streams->near[STDIN_FILENO];
	ssize_t sent =
		io->input_length ? write(fd, io->input, io->input_length) : write(fd, queued->data, queued->length);

	if (sent < 0) {
		if (!passing(sent))
			fd_close(&streams->near[STDIN_FILENO]);
	} else if (io->input_length) {
		io->input += sent;
		io->input_length -= (size_t)sent;
	} else {
		buf_consume(queued, (size_t)sent);
	}
}

/* Returns how many bytes came. */
static size_t take_output(struct streams *streams, int stream)
{
	struct buf *kept = stream == STDOUT_FILENO ? &streams->result->out : &streams->result->err;
	ssize_t got = read(streams->near[stream], streams->chunk, CHUNK);

	if (got <= 0) {
		if (!passing(got))
			fd_close(&streams->near[stream]);
		return 0;
	}
	size_t length = (size_t)got;
	streams->seen[stream] += length;
	if (length > streams->cap - streams->passed[stream]) {
		length = streams->cap - streams->passed[stream];
		streams->result->truncated = true;
		/* With nothing more to write, no write would tell us that the reader has left. */
		if (poll(&(struct pollfd){ .fd = destination(streams, stream) }, 1, 0) > 0)
			fd_close(&streams->near[stream]);
	}
	streams->passed[stream] += length;
	if (streams->io.on_output && length > 0)
		streams->io.on_output(streams->io.context, stream, streams->chunk, length);
	buf_append(destination(streams, stream) < 0 ? kept : &streams->queued[stream], streams->chunk, length);
	return (size_t)got;
}

/* The caller's descriptor may block, and a stalled reader must not stall the deadline: write only what poll promised.
 */
static void forward_output(struct streams *streams, int stream)
{
	struct buf *queued = &streams->queued[stream];
	ssize_t sent = write(destination(streams, stream), queued->data,
			     queued->length < PIPE_BUF ? queued->length : PIPE_BUF);

	if (sent >= 0) {
		buf_consume(queued, (size_t)sent);
	} else if (!passing(sent)) {
		/* The program meets a broken pipe, as it would without us in between. */
		if (errno != EPIPE)
			streams->write_error = errno;
		buf_free(queued);
		fd_close(&streams->near[stream]);
	}
}

void streams_serve(struct streams *streams, const struct pollfd entries[STREAMS_POLLED])
{
	if (entries[STDIN_FILENO].revents)
		(entries[STDIN_FILENO].events == POLLIN ? fetch_input : feed_input)(streams);
	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
		if (entries[stream].revents && entries[stream].events == POLLIN)
			take_output(streams, stream);
		else if (entries[stream].revents)
			forward_output(streams, stream);
	}
}

static void flush_output(struct streams *streams, int stream)
{
	while (streams->queued[stream].length > 0) {
		struct pollfd entries[] = { { .fd = destination(streams, stream), .events = POLLOUT },
					    { .fd = streams->io.cancel_fd, .events = POLLIN } };

		if (poll(entries, COUNT_OF(entries), -1) < 0 && errno != EINTR)
			return;
		if (entries[0].revents)
			forward_output(streams, stream);
		else if (entries[1].revents)
			return;
	}
}

void streams_drain(struct streams *streams)
{
	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
		int waiting = 0;

		if (streams->near[stream] >= 0)
			ioctl(streams->near[stream], FIONREAD, &waiting);
		for (size_t taken = 0, got = 1; taken < (size_t)waiting && got > 0; taken += got)
			got = take_output(streams, stream);
		flush_output(streams, stream);
	}
	if (streams->write_error) {
		struct error cause;

		error_record(&cause, streams->write_error, "cannot pass on the program's output");
		exec_result_set_fault(streams->result, &cause);
	}
}

void streams_close(struct streams *streams)
{
	for (int stream = 0; stream < 3; stream++) {
		fd_close(&streams->near[stream]);
		fd_close(&streams->far[stream]);
		buf_free(&streams->queued[stream]);
	}
	free(TAKE(streams->chunk));
}
