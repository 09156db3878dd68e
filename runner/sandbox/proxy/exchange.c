#include "sandbox/proxy/exchange.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>

#include "base/text.h"
#include "sandbox/proxy/relay.h"

#define HEAD_PATIENCE_MS 30000
#define CONNECT_PATIENCE_MS 30000
#define NEXT_ADDRESS_MS 2000 /* so that a dead route to one address leaves time for the others */

struct exchange {
	const struct proxy_server *server;
	struct flow outward, inward;
	struct rewrite request, response;
	struct destination destination;
};

static void exchange_free(struct exchange *exchange)
{
	fd_close(&exchange->inward.from_fd);
	buf_free(&exchange->outward.queued);
	buf_free(&exchange->inward.queued);
	rewrite_free(&exchange->request);
	rewrite_free(&exchange->response);
}

/* In any doubt it is. */
static bool is_own_address(const struct destination *address)
{
	struct ifaddrs *interfaces;
	struct destination own;
	bool found = false;

	if (destination_is_local(address) || getifaddrs(&interfaces) < 0)
		return true;
	for (const struct ifaddrs *interface = interfaces; interface && !found; interface = interface->ifa_next)
		found = destination_set_address(&own, interface->ifa_addr) && text_equal(own.host, address->host);
	freeifaddrs(interfaces);
	return found;
}

/* Whoever owns an allowed name chooses where it leads, and must not be able to choose this machine. */
static bool may_lead_to(const struct proxy_server *server, const struct sockaddr *socket_address)
{
	struct destination address;

	if (!destination_set_address(&address, socket_address) ||
	    hosts_deny(&server->policy, server->without, &address))
		return false;
	return !defence_on(server->without, DEFENCE_OWN_ADDRESSES) ||
	       hosts_cover(&server->policy.allowed_hosts, &address, false) || !is_own_address(&address);
}

static int connect_to(const struct addrinfo *address)
{
	AUTO_CLOSE int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int cause = ETIMEDOUT;

	if (fd < 0 || (connect(fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS))
		return -1;
	if (poll(&(struct pollfd){ fd, POLLOUT }, 1, address->ai_next ? NEXT_ADDRESS_MS : CONNECT_PATIENCE_MS) > 0)
		getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){ sizeof cause });
	errno = cause;
	return cause ? -1 : TAKE_FD(fd);
}

/*
 * The name is looked up once, and the very address that was judged is connected to, so a second answer cannot change
 * it. `judge` is NULL for the caller's own proxy. Fails with EPERM if no address may be tried.
 */
static int dial(const struct destination *destination, const struct proxy_server *judge, struct error *err)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	struct addrinfo *addresses;
	int fd = -1, cause = 0;
	char port[8];

	snprintf(port, sizeof port, "%u", destination->port);

	int r = getaddrinfo(destination->host, port, &hints, &addresses);
	if (r != 0)
		return error_fail(err, "cannot look up %s: %s", judge ? destination->host : "the next proxy",
				  gai_strerror(r));
	for (const struct addrinfo *address = addresses; address && fd < 0; address = address->ai_next)
		if (!judge || may_lead_to(judge, address->ai_addr))
			cause = (fd = connect_to(address)) < 0 ? errno : 0;
	freeaddrinfo(addresses);
	if (fd >= 0)
		return fd;
	if (!cause)
		return error_set(err, EPERM, "%s leads to the sandbox's host or to a denied address",
				 destination->host);
	return error_fail(err, "cannot connect to %s: %s", judge ? destination->host : "the next proxy",
			  strerror(cause));
}

/* Nothing of the program's may follow until the other proxy has agreed, or it would read that as a request. */
static int ask_for_tunnel(struct exchange *exchange, const struct upstream_proxy *upstream, struct error *err)
{
	AUTO_FREE char *authority = destination_authority(&exchange->destination, 0);
	AUTO_FREE char *head =
		xasprintf("CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", authority, authority, upstream->credentials);
	const int fd = exchange->inward.from_fd;

	if (send(fd, head, strlen(head), MSG_NOSIGNAL) != (ssize_t)strlen(head) ||
	    !relay_read_head(fd, &exchange->response, &exchange->inward.queued, CONNECT_PATIENCE_MS))
		return error_fail(err, "the next proxy gave no answer");
	if (exchange->response.parser.status_code / 100 != 2)
		return error_fail(err, "the next proxy answered %d", exchange->response.parser.status_code);
	return 0;
}

/* Fails with EPERM for a refusal. On success the flows are ready for the relay. */
static int open_route(struct exchange *exchange, enum request_kind kind, struct error *err)
{
	const struct proxy_server *server = exchange->server;
	const struct destination *destination = &exchange->destination;
	const struct upstream_proxy *upstream = upstream_for(&server->upstream, destination, kind == REQUEST_TUNNEL);

	/* Before any lookup, since a name can carry data to whoever serves its domain. */
	if (kind == REQUEST_ODD_HOST || !hosts_permit(&server->policy, server->without, destination) ||
	    !connection_log_add(server->log, destination, true)) {
		connection_log_add(server->log, destination, false);
		return error_set(err, EPERM, "%s port %u is not allowed", destination->host, destination->port);
	}

	int fd = upstream ? dial(&upstream->address, NULL, err) : dial(destination, server, err);
	if (fd == -EPERM)
		connection_log_retract(server->log, destination);
	if (fd < 0)
		return fd;
	exchange->inward.from_fd = exchange->outward.to_fd = fd;
	if (kind == REQUEST_TUNNEL) {
		buf_puts(&exchange->inward.queued, "HTTP/1.1 200 Connection established\r\n\r\n");
		return upstream ? ask_for_tunnel(exchange, upstream, err) : 0;
	}
	/* Whatever followed the request was never judged. */
	buf_truncate(&exchange->outward.queued, 0);
	rewrite_request_head(&exchange->request, upstream ? upstream->credentials : NULL, server->without,
			     &exchange->outward.queued);
	exchange->outward.message = &exchange->request;
	exchange->inward.message = &exchange->response;
	return 0;
}

static void refuse(struct exchange *exchange, enum http_status status, const char *reason)
{
	AUTO_FREE char *text = xasprintf("sandproof: %s\n", reason);

	buf_truncate(&exchange->inward.queued, 0);
	buf_printf(&exchange->inward.queued,
		   "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
		   status, http_status_str(status), strlen(text), text);
	send(exchange->inward.to_fd, exchange->inward.queued.data, exchange->inward.queued.length, MSG_NOSIGNAL);
}

void exchange_serve(const struct proxy_server *server, int client_fd)
{
	__attribute__((
		cleanup(exchange_free))) struct exchange exchange = { server, { client_fd, -1 }, { -1, client_fd } };
	enum request_kind kind = REQUEST_UNSUPPORTED;
	struct error err;

	rewrite_begin(&exchange.request, HTTP_REQUEST);
	rewrite_begin(&exchange.response, HTTP_RESPONSE);
	if (relay_read_head(client_fd, &exchange.request, &exchange.outward.queued, HEAD_PATIENCE_MS))
		kind = rewrite_destination(&exchange.request, &exchange.destination);
	if (kind == REQUEST_UNSUPPORTED)
		refuse(&exchange, HTTP_STATUS_BAD_REQUEST, "this proxy takes CONNECT, and requests for http:// URLs");
	else if (open_route(&exchange, kind, &err) < 0)
		refuse(&exchange, err.code == EPERM ? HTTP_STATUS_FORBIDDEN : HTTP_STATUS_BAD_GATEWAY, err.message);
	else
		relay_run(&exchange.outward, &exchange.inward);
	relay_linger(client_fd);
}
