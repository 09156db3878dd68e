#include "validator/channel.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"

#define DIGITS 8

static int await(int fd, short events, const struct deadline *deadline, struct error *err)
{
	struct pollfd entries[] = { { fd, events }, { deadline->cancel_fd, POLLIN } };
	int ready = poll(entries, COUNT_OF(entries), clock_timeout(deadline->at_ms));

	if (ready < 0 && errno != EINTR)
		return error_set(err, errno, "cannot wait");
	if (entries[1].revents)
		return error_set(err, ECANCELED, "interrupted");
	return ready == 0 && clock_ms() >= deadline->at_ms ? error_set(err, ETIMEDOUT, "no answer") : 0;
}

/* Moves all of the bytes: in for POLLIN, and out for POLLOUT. */
static int transfer(int fd, short way, char *bytes, size_t length, const struct deadline *deadline, struct error *err)
{
	for (char *end = bytes + length; bytes < end;) {
		ssize_t count = way == POLLIN ? recv(fd, bytes, (size_t)(end - bytes), MSG_DONTWAIT)
					      : send(fd, bytes, (size_t)(end - bytes), MSG_DONTWAIT | MSG_NOSIGNAL);

		if (count > 0)
			bytes += count;
		else if (count == 0 || (errno != EAGAIN && errno != EINTR))
			return error_set(err, EPIPE, "cannot %s", way == POLLIN ? "receive" : "send");
		else if (await(fd, way, deadline, err) < 0)
			return error_result(err);
	}
	return 0;
}

int channel_send(int fd, char letter, const char *bytes, size_t length, const struct deadline *deadline,
		 struct error *err)
{
	AUTO_BUF struct buf message = { 0 };

	buf_printf(&message, "%0*zu%c", DIGITS, length, letter);
	buf_append(&message, bytes, length);
	return transfer(fd, POLLOUT, message.data, message.length, deadline, err);
}

int channel_receive(int fd, char *letter, struct buf *bytes, const struct deadline *deadline, struct error *err)
{
	char header[DIGITS + 1] = { 0 };

	if (transfer(fd, POLLIN, header, sizeof header, deadline, err) < 0)
		return error_result(err);
	*letter = TAKE_VALUE(header[DIGITS], '\0');
	if (strspn(header, "0123456789") != DIGITS)
		return error_set(err, EPIPE, "the message has no length");

	size_t length = strtoul(header, NULL, 10);
	return transfer(fd, POLLIN, buf_extend(bytes, length), length, deadline, err);
}
