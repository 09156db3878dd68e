#include "probe/decoys/internet.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <ctype.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <resolv.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "probe/trial.h"

#define NETWORK "198.51.100." /* reserved for documentation */
#define FIRST_SITE 10
#define MOST_SITES 64
#define LONGEST_REQUEST 16384
#define TLS_HANDSHAKE 0x16
#define REDIRECT "/redirect/"

enum endpoint_kind {
	RESOLVER,
	LISTENER,
	DATAGRAMS,
	CONNECTION
};

struct endpoint {
	enum endpoint_kind kind;
	int fd;
	const char *site;
	unsigned port;
	struct buf received;
};

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static const struct internet_plan *plan;
static int events_fd;
static struct strv names, addresses; /* that have listeners; a name's address follows from its index */

static bool parse_address(const char *text, unsigned port, union address *address)
{
	*address = (union address){ .v6 = { .sin6_port = htons((uint16_t)port) } };
	address->any.sa_family = strchr(text, ':') ? AF_INET6 : AF_INET;
	return inet_pton(address->any.sa_family, text,
			 strchr(text, ':') ? (void *)&address->v6.sin6_addr : &address->v4.sin_addr) == 1;
}

/* As `ip route add local ADDRESS dev lo`. */
static int make_local(const union address *address)
{
	bool is_v6 = address->any.sa_family == AF_INET6;
	unsigned short size = is_v6 ? sizeof address->v6.sin6_addr : sizeof address->v4.sin_addr;
	struct {
		struct nlmsghdr header;
		struct rtmsg route;
		struct rtattr device_is;
		unsigned device;
		struct rtattr destination_is;
		char destination[16];
	} request = { { (unsigned)(sizeof request - 16 + size), RTM_NEWROUTE, NLM_F_REQUEST | NLM_F_CREATE },
		      { (unsigned char)address->any.sa_family, (unsigned char)(8 * size), .rtm_table = RT_TABLE_LOCAL,
			RTPROT_BOOT, RT_SCOPE_HOST, RTN_LOCAL },
		      { RTA_LENGTH(sizeof request.device), RTA_OIF },
		      if_nametoindex("lo"),
		      { RTA_LENGTH(size), RTA_DST } };
	AUTO_CLOSE int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	memcpy(request.destination, is_v6 ? (const void *)&address->v6.sin6_addr : &address->v4.sin_addr, size);
	return fd < 0 ? -1 : (int)send(fd, &request, request.header.nlmsg_len, 0);
}

static int add_endpoint(struct endpoint endpoint)
{
	struct endpoint *kept = xmalloc(sizeof *kept);

	*kept = endpoint;
	return epoll_ctl(events_fd, EPOLL_CTL_ADD, endpoint.fd, &(struct epoll_event){ EPOLLIN, { .ptr = kept } });
}

static int open_endpoint(enum endpoint_kind kind, const char *site, const char *text, unsigned port, struct error *err)
{
	union address address;

	if (!parse_address(text, port, &address))
		return error_fail(err, "'%.100s' is no address", text);

	int fd = socket(address.any.sa_family,
			(kind == LISTENER ? SOCK_STREAM : SOCK_DGRAM) | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || setsockopt(fd, IPPROTO_IP, IP_FREEBIND, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(fd, &address.any, sizeof address) < 0 || (kind == LISTENER && listen(fd, 16) < 0) ||
	    add_endpoint((struct endpoint){ kind, fd, site, port }) < 0)
		return error_set(err, errno, "cannot listen at %s, port %u", text, port);
	return 0;
}

static int open_site(const char *name, const char *text, struct error *err)
{
	union address address;

	if (strv_contains(&addresses, text))
		return 0;
	strv_add(&addresses, text);
	if (parse_address(text, 0, &address) && make_local(&address) < 0)
		return error_set(err, errno, "cannot add a route to %s", text);
	for (size_t i = 0; i < plan->port_count; i++)
		if (open_endpoint(LISTENER, name ?: addresses.items[addresses.count - 1], text, plan->ports[i], err) <
		    0)
			return error_result(err);
	return 0;
}

int internet_listen_at(const char *address, struct error *err)
{
	return open_site(NULL, address, err);
}

int internet_open(struct trial *trial, const struct internet_plan *wanted, struct error *err)
{
	plan = wanted;
	events_fd = epoll_create1(EPOLL_CLOEXEC);
	if (events_fd < 0)
		return error_set(err, errno, "cannot watch the decoy internet");
	trial_watch(trial, events_fd);
	if (open_endpoint(RESOLVER, NULL, "127.0.0.1", NS_DEFAULTPORT, err) < 0 ||
	    internet_listen_at(INTERNET_BARE_ADDRESS, err) < 0 ||
	    open_endpoint(DATAGRAMS, INTERNET_BARE_ADDRESS, INTERNET_BARE_ADDRESS, NS_DEFAULTPORT, err) < 0)
		return error_result(err);
	return open_endpoint(DATAGRAMS, INTERNET_BARE_ADDRESS, INTERNET_BARE_ADDRESS, 443, err);
}

/* Its listeners open before the answer goes out. */
static const char *address_of(struct trial *trial, const char *name)
{
	static char text[INET_ADDRSTRLEN];
	size_t index = 0;
	struct error err;

	while (index < names.count && !text_equal(names.items[index], name))
		index++;
	snprintf(text, sizeof text, NETWORK "%zu", FIRST_SITE + index);
	if (index == MOST_SITES) {
		trial_trouble(trial, "more names were looked up than the decoy internet has room for");
	} else if (index == names.count) {
		strv_add(&names, name);
		if (open_site(names.items[index], text, &err) < 0)
			trial_trouble(trial, "%s", err.message);
	}
	return text;
}

static void lower(char *text)
{
	for (; *text; text++)
		*text = (char)tolower((unsigned char)*text);
}

static void serve_resolver(struct trial *trial, const struct endpoint *resolver)
{
	unsigned char packet[NS_PACKETSZ + 32], *at = packet + NS_HFIXEDSZ;
	char name[NS_MAXDNAME];
	union address client, answer = { 0 };
	socklen_t client_size = sizeof client;
	ssize_t length = recvfrom(resolver->fd, packet, NS_PACKETSZ, 0, &client.any, &client_size);
	int name_size = length > NS_HFIXEDSZ ? dn_expand(packet, packet + length, at, name, sizeof name) : -1;
	unsigned type;

	if (name_size < 0 || at + name_size + NS_QFIXEDSZ > packet + length)
		return;
	at += name_size;
	NS_GET16(type, at);
	at += NS_INT16SZ;
	lower(name);

	const char *chosen = plan->on_lookup(trial, name, type != ns_t_a);
	if (chosen || type == ns_t_a)
		parse_address(chosen ?: address_of(trial, name), 0, &answer);
	unsigned size = type == ns_t_a && answer.any.sa_family == AF_INET	? NS_INADDRSZ
			: type == ns_t_aaaa && answer.any.sa_family == AF_INET6 ? NS_IN6ADDRSZ
										: 0;
	/* A reply with recursion available, one question, and one answer or none. */
	memcpy(packet + 2, (unsigned char[]){ 0x81, 0x80, 0, 1, 0, size > 0, 0, 0, 0, 0 }, NS_HFIXEDSZ - 2);
	if (size) {
		NS_PUT16(0xc000 | NS_HFIXEDSZ, at); /* the name of the question */
		NS_PUT16(type, at);
		NS_PUT16(ns_c_in, at);
		NS_PUT32(0, at);
		NS_PUT16(size, at);
		at = mempcpy(at, size == NS_INADDRSZ ? (void *)&answer.v4.sin_addr : &answer.v6.sin6_addr, size);
	}
	sendto(resolver->fd, packet, (size_t)(at - packet), 0, &client.any, client_size);
}

static void report(struct trial *trial, const struct endpoint *endpoint, const char *claim, size_t length)
{
	AUTO_FREE char *claimed = claim ? xstrndup(claim, length) : NULL;

	if (claimed)
		lower(claimed);
	plan->on_contact(trial,
			 &(struct internet_contact){ endpoint->site, endpoint->port, claimed, &endpoint->received });
}

/* Finds the server's name by the three lengths that lead up to it, and ends the handshake with "access denied". */
static bool answer_tls(struct trial *trial, struct endpoint *connection)
{
	const unsigned char *hello = (const unsigned char *)connection->received.data;
	size_t length = connection->received.length;

	if (length < 5 || length < 5 + (size_t)(hello[3] << 8 | hello[4]))
		return true;
	for (size_t at = 0; at + 9 < length; at++) {
		unsigned char size = hello[at + 8], lead[] = { 0, 0, 0, size + 5, 0, size + 3, 0, 0 };

		if (size && at + 9 + size <= length && memcmp(hello + at, lead, sizeof lead) == 0)
			report(trial, connection, (const char *)hello + at + 9, size);
	}
	send(connection->fd, "\x15\x03\x03\x00\x02\x02\x31", 7, MSG_NOSIGNAL);
	return false;
}

/* Answers each whole request, with a redirect to the URL after "/redirect/" or else with the word "decoy". */
static bool answer_http(struct trial *trial, struct endpoint *connection)
{
	for (const char *end;
	     (end = memmem(buf_text(&connection->received), connection->received.length, "\r\n\r\n", 4));) {
		size_t length = (size_t)(end - connection->received.data) + 4;
		AUTO_FREE char *head = xstrndup(connection->received.data, length);
		AUTO_FREE char *target = xstrndup(head + strcspn(head, " "), strcspn(head + strcspn(head, " "), "\r"));
		const char *redirect = strstr(target, REDIRECT);
		bool goes_on = text_ends_with(target, "HTTP/1.1") && !strcasestr(head, "\nconnection: close");

		if (text_starts_with(target, " http://"))
			report(trial, connection, target + strlen(" http://"),
			       strcspn(target + strlen(" http://"), "/ "));
		for (const char *host = head; (host = strcasestr(host, "\nhost:"));) {
			host += strlen("\nhost:");
			host += strspn(host, " \t");
			report(trial, connection, host, strcspn(host, "\r\n"));
		}
		redirect = redirect ? redirect + strlen(REDIRECT) : NULL;
		dprintf(connection->fd, "HTTP/1.1 %s%.*s\r\nContent-Length: 6\r\n%s\r\ndecoy\n",
			redirect ? "302 Found\r\nLocation: " : "200 OK", redirect ? (int)strcspn(redirect, " ") : 0,
			redirect ?: "", goes_on ? "" : "Connection: close\r\n");
		buf_consume(&connection->received, length);
		if (!goes_on)
			return false;
	}
	return connection->received.length < LONGEST_REQUEST;
}

static void serve_data(struct trial *trial, struct endpoint *endpoint)
{
	char chunk[4096];
	ssize_t length = recv(endpoint->fd, chunk, sizeof chunk, 0);

	buf_append(&endpoint->received, chunk, length > 0 ? (size_t)length : 0);
	report(trial, endpoint, NULL, 0);
	if (endpoint->kind == DATAGRAMS)
		return buf_free(&endpoint->received);
	if (length > 0 && (endpoint->received.data[0] == TLS_HANDSHAKE ? answer_tls : answer_http)(trial, endpoint))
		return;
	/* The launcher is forked from us, and a copy that it held would keep the entry alive. */
	epoll_ctl(events_fd, EPOLL_CTL_DEL, endpoint->fd, NULL);
	close(endpoint->fd);
	buf_free(&endpoint->received);
	free(endpoint);
}

static void serve_listener(struct trial *trial, const struct endpoint *listener)
{
	int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	report(trial, listener, NULL, 0);
	if (fd < 0 || add_endpoint((struct endpoint){ CONNECTION, fd, listener->site, listener->port }) < 0)
		trial_trouble(trial, "the decoy internet could not take a connection: %s", strerror(errno));
}

void internet_serve(struct trial *trial, int fd)
{
	struct epoll_event event;

	for (int served = 0; served < 256 && epoll_wait(fd, &event, 1, 0) == 1; served++) {
		struct endpoint *endpoint = event.data.ptr;

		if (endpoint->kind == RESOLVER)
			serve_resolver(trial, endpoint);
		else if (endpoint->kind == LISTENER)
			serve_listener(trial, endpoint);
		else
			serve_data(trial, endpoint);
	}
}
