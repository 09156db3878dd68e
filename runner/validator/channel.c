#include "validator/channel.h"

#include <poll.h>
#include <stdbool.h>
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

int channel_send(int fd, char letter, const char *bytes, size_t length, const struct deadline *deadline,
		 struct error *err)
{
	AUTO_BUF struct buf message = { 0 };

	buf_printf(&message, "%0*zu%c", DIGITS, length, letter);
	buf_append(&message, bytes, length);
	for (size_t sent = 0; sent < message.length;) {
		ssize_t count = send(fd, message.data + sent, message.length - sent, MSG_DONTWAIT | MSG_NOSIGNAL);

		if (count >= 0)
			sent += (size_t)count;
		else if (errno != EAGAIN && errno != EINTR)
			return error_set(err, EPIPE, "cannot send");
		else if (await(fd, POLLOUT, deadline, err) < 0)
			return error_result(err);
	}
	return 0;
}

static int receive_exactly(int fd, size_t length, struct buf *bytes, const struct deadline *deadline, struct error *err)
{
	char piece[16384];

	while (length > 0) {
		ssize_t count = recv(fd, piece, length < sizeof piece ? length : sizeof piece, MSG_DONTWAIT);

		if (count > 0) {
			buf_append(bytes, piece, (size_t)count);
			length -= (size_t)count;
		} else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
			return error_set(err, EPIPE, "cannot receive");
		} else if (await(fd, POLLIN, deadline, err) < 0) {
			return error_result(err);
		}
	}
	return 0;
}

int channel_receive(int fd, char *letter, struct buf *bytes, const struct deadline *deadline, struct error *err)
{
	AUTO_BUF struct buf header = { 0 };

	if (receive_exactly(fd, DIGITS + 1, &header, deadline, err) < 0)
		return error_result(err);
	*letter = buf_text(&header)[DIGITS];
	buf_truncate(&header, DIGITS);
	if (strspn(buf_text(&header), "0123456789") != DIGITS)
		return error_set(err, EPIPE, "the message has no length");
	return receive_exactly(fd, strtoul(buf_text(&header), NULL, 10), bytes, deadline, err);
}
