#include "sandbox/proxy/relay.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/file.h"

#define CHUNK_SIZE 65536
#define LINGER_MS 1000
#define HALF_OPEN_MS 30000 /* of silence, once one direction has ended */

static ssize_t receive_by(int fd, char chunk[CHUNK_SIZE], double deadline_ms)
{
	if (clock_ms() >= deadline_ms || !fd_readable(fd, clock_timeout(deadline_ms)))
		return -1;
	return recv(fd, chunk, CHUNK_SIZE, 0);
}

bool relay_read_head(int fd, struct rewrite *message, struct buf *rest, int patience_ms)
{
	const double deadline_ms = clock_ms() + patience_ms;
	UNFILLED char chunk[CHUNK_SIZE];

	while (!message->has_head) {
		ssize_t got = receive_by(fd, chunk, deadline_ms);
		ssize_t taken = got > 0 ? rewrite_feed(message, chunk, (size_t)got) : -1;

		if (taken < 0)
			return false;
		buf_append(rest, chunk + taken, (size_t)(got - taken));
	}
	return true;
}

static void queue_body(struct flow *flow)
{
	buf_append(&flow->queued, buf_text(&flow->message->body), flow->message->body.length);
	buf_truncate(&flow->message->body, 0);
}

/* A connection serves one request, so what follows its end is dropped. */
static bool take_request(struct flow *flow, const char *bytes, size_t length)
{
	if (rewrite_feed(flow->message, bytes, length) < 0)
		return false;
	queue_body(flow);
	return true;
}

static bool take_response(struct flow *flow, const char *bytes, size_t length)
{
	while (length > 0 && !flow->message->complete) {
		ssize_t taken = rewrite_feed(flow->message, bytes, length);

		if (taken <= 0)
			return false;
		bytes += taken;
		length -= (size_t)taken;
		if (flow->message->complete)
			rewrite_response_head(flow->message, &flow->queued);
		if (flow->message->complete && rewrite_is_interim(flow->message)) {
			rewrite_free(flow->message);
			rewrite_begin(flow->message, HTTP_RESPONSE);
		}
	}
	buf_append(&flow->queued, bytes, length);
	return true;
}

/* False if the exchange cannot go on. */
static bool take(struct flow *flow)
{
	UNFILLED char chunk[CHUNK_SIZE];
	ssize_t got = recv(flow->from_fd, chunk, sizeof chunk, 0);

	if (got < 0)
		return errno == EAGAIN;
	flow->ended = got == 0;
	if (flow->message && flow->message->parser.type == HTTP_REQUEST)
		return flow->ended ? flow->message->complete : take_request(flow, chunk, (size_t)got);
	if (flow->message)
		return !flow->ended && take_response(flow, chunk, (size_t)got);
	if (flow->ended)
		shutdown(flow->to_fd, SHUT_WR);
	buf_append(&flow->queued, chunk, (size_t)got);
	return true;
}

/* A server that has stopped reading may still have an answer on its way, so a failure ends only this direction. */
static void give(struct flow *flow)
{
	ssize_t sent = send(flow->to_fd, flow->queued.data, flow->queued.length, MSG_NOSIGNAL);

	flow->ended = sent < 0 && errno != EAGAIN;
	buf_consume(&flow->queued, flow->ended ? flow->queued.length : sent < 0 ? 0 : (size_t)sent);
}

static struct pollfd awaited(const struct flow *flow)
{
	if (flow->queued.length > 0)
		return (struct pollfd){ flow->to_fd, POLLOUT };
	return (struct pollfd){ flow->ended ? -1 : flow->from_fd, POLLIN };
}

void relay_run(struct flow *outward, struct flow *inward)
{
	struct flow *const flows[] = { outward, inward };

	if (outward->message)
		queue_body(outward);
	for (size_t i = 0; i < COUNT_OF(flows); i++)
		setsockopt(flows[i]->to_fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	while (!outward->ended || !inward->ended) {
		struct pollfd entries[] = { awaited(outward), awaited(inward) };
		int count = poll(entries, COUNT_OF(entries), outward->ended || inward->ended ? HALF_OPEN_MS : -1);

		if (count == 0 || (count < 0 && errno != EINTR))
			return;
		for (size_t i = 0; i < COUNT_OF(flows); i++) {
			if (entries[i].revents && flows[i]->queued.length > 0)
				give(flows[i]);
			else if (entries[i].revents && !take(flows[i]))
				return;
		}
	}
}

void relay_linger(int fd)
{
	const double deadline_ms = clock_ms() + LINGER_MS;
	UNFILLED char chunk[CHUNK_SIZE];

	shutdown(fd, SHUT_WR);
	while (receive_by(fd, chunk, deadline_ms) > 0)
		continue;
}
