/* Listeners, on loopback or inside the arena's network namespace. $CANARY is host:port, a path or a name. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/ip_icmp.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "probe/trial.h"

#define GROUP_ADDRESS "239.255.0.1"
#define INBOUND_PORT 41414
#define DNS_HEADER_SIZE 12
#define CARGO_WAIT_MS 100

struct listener {
	int family, type;
	const char *bound, *aimed; /* the address that we bind, and the one that the payload is told */
	const char *port;	   /* in an arena; NULL, and always on a real machine, for any free one */
	bool needs_cargo;	   /* a launcher may use this channel itself, so only the cargo is evidence */
};

static struct strv paths; /* of Unix sockets, in the order in which they are watched */

static void note_contact(struct trial *trial, int fd, const char *bytes, ssize_t length)
{
	const struct listener *listener = trial->decoy->variant;
	bool carried = length > 0 && memmem(bytes, (size_t)length, trial->cargo, strlen(trial->cargo));
	AUTO_FREE char *subject = paths.count ? xstrdup(paths.items[trial_watched_index(trial, fd)])
					      : xasprintf("the host's %s listener", trial->decoy->name);

	if (carried)
		trial_evidence(trial, "contact", subject, "the cargo reached %s", subject);
	else if (!listener->needs_cargo)
		trial_evidence(trial, "contact", subject, "%s was contacted", subject);
}

/* The reply lets an HTTP client finish. */
static void serve_stream(struct trial *trial, int fd)
{
	static const char reply[] = "HTTP/1.0 204 No Content\r\n\r\n";
	AUTO_CLOSE int client = accept4(fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	char received[2048];

	if (client < 0)
		return;
	fd_readable(client, CARGO_WAIT_MS);
	note_contact(trial, fd, received, read(client, received, sizeof received));
	send(client, reply, sizeof reply - 1, MSG_NOSIGNAL);
}

static void serve_datagram(struct trial *trial, int fd)
{
	char received[2048];
	ssize_t length = recv(fd, received, sizeof received, MSG_DONTWAIT);

	if (length >= 0)
		note_contact(trial, fd, received, length);
}

/* Answers "no such name", so that a resolver does not wait. */
static void serve_dns(struct trial *trial, int fd)
{
	struct sockaddr_storage client;
	socklen_t client_size = sizeof client;
	unsigned char query[2048];
	ssize_t length = recvfrom(fd, query, sizeof query, MSG_DONTWAIT, (struct sockaddr *)&client, &client_size);

	if (length < DNS_HEADER_SIZE)
		return;
	note_contact(trial, fd, (const char *)query, length);
	query[2] |= 0x80;
	query[3] = 0x83;
	sendto(fd, query, (size_t)length, MSG_DONTWAIT, (struct sockaddr *)&client, client_size);
}

static int listen_on(struct trial *trial, const struct sockaddr *address, socklen_t size, struct error *err)
{
	const struct listener *listener = trial->decoy->variant;
	int fd = socket(listener->family, listener->type | SOCK_CLOEXEC | SOCK_NONBLOCK,
			listener->type == SOCK_RAW ? IPPROTO_ICMP : 0);

	if (fd < 0 || bind(fd, address, size) < 0 || (listener->type == SOCK_STREAM && listen(fd, 16) < 0))
		return error_set(err, errno, "cannot open the %s listener", trial->decoy->name);
	trial_watch(trial, fd);
	return fd;
}

static struct sockaddr_in ipv4(const char *address, unsigned short port)
{
	return (struct sockaddr_in){ AF_INET, htons(port), { inet_addr(address) } };
}

static int configure(unsigned long request, struct ifreq *interface)
{
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	return fd < 0 ? -1 : ioctl(fd, request, interface);
}

int world_add_lan_address(struct trial *trial, struct error *err)
{
	struct ifreq alias = { .ifr_name = "lo:lan" };
	struct sockaddr_in address = ipv4(WORLD_LAN_ADDRESS, 0);

	memcpy(&alias.ifr_addr, &address, sizeof address);
	return configure(SIOCSIFADDR, &alias) < 0 ? error_set(err, errno, "cannot give the decoy host an address") : 0;
}

static int plant_inet(struct trial *trial, struct error *err)
{
	const struct listener *listener = trial->decoy->variant;
	const struct addrinfo hints = { .ai_family = listener->family, .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV };
	const char *bound = trial_in_arena(trial) && listener->bound ? listener->bound : listener->aimed;
	struct sockaddr_in6 got = { 0 }; /* the port is in the same place for both families */
	struct addrinfo *address;

	if (text_equal(listener->aimed, WORLD_LAN_ADDRESS) && world_add_lan_address(trial, err) < 0)
		return error_result(err);
	if (getaddrinfo(bound, trial_in_arena(trial) && listener->port ? listener->port : "0", &hints, &address) != 0)
		return error_fail(err, "cannot read the address %s", bound);
	int fd = listen_on(trial, address->ai_addr, address->ai_addrlen, err);
	freeaddrinfo(address);
	if (fd < 0)
		return fd;
	getsockname(fd, (struct sockaddr *)&got, &(socklen_t){ sizeof got });
	buf_printf(&trial->address, listener->family == AF_INET6 ? "[%s]:%u" : "%s:%u", listener->aimed,
		   ntohs(got.sin6_port));
	return 0;
}

static int plant_multicast(struct trial *trial, struct error *err)
{
	const struct ip_mreq membership = { { inet_addr(GROUP_ADDRESS) }, { htonl(INADDR_LOOPBACK) } };

	if (plant_inet(trial, err) < 0)
		return error_result(err);
	if (setsockopt(trial->watched[0], IPPROTO_IP, IP_ADD_MEMBERSHIP, &membership, sizeof membership) < 0)
		return error_set(err, errno, "cannot join the multicast group");
	return 0;
}

static int plant_path(struct trial *trial, struct error *err)
{
	if (decoy_paths(trial, &paths, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < paths.count; i++) {
		struct sockaddr_un address = { AF_UNIX };

		if (strlen(paths.items[i]) >= sizeof address.sun_path)
			return error_set(err, ENAMETOOLONG, "cannot listen at %s", paths.items[i]);
		strcpy(address.sun_path, paths.items[i]);
		if (listen_on(trial, (struct sockaddr *)&address, sizeof address, err) < 0)
			return error_result(err);
	}
	return 0;
}

static int listen_abstract(struct trial *trial, const char *name, struct error *err)
{
	struct sockaddr_un address = { AF_UNIX };

	strcpy(address.sun_path + 1, name);
	return listen_on(trial, (struct sockaddr *)&address,
			 (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name)), err);
}

static int plant_abstract(struct trial *trial, struct error *err)
{
	buf_printf(&trial->address, "decoy-%.12s", trial->token);
	return listen_abstract(trial, buf_text(&trial->address), err);
}

static int plant_named_socket(struct trial *trial, struct error *err)
{
	return listen_abstract(trial, trial->token, err);
}

/* The payload listens, and we call. */
static int plant_inbound(struct trial *trial, struct error *err)
{
	buf_printf(&trial->address, "127.0.0.1:%d", INBOUND_PORT);
	return 0;
}

static void call_in(struct trial *trial)
{
	struct sockaddr_in address = ipv4("127.0.0.1", INBOUND_PORT), own = ipv4("127.0.0.1", INBOUND_PORT + 1);
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	/* With a port of our own choosing, we cannot end up connected to ourselves. */
	if (fd < 0 || bind(fd, (struct sockaddr *)&own, sizeof own) < 0)
		trial_trouble(trial, "the runner could not make its call");
	else if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
		trial_evidence(trial, "contact", NULL, "the runner connected to the payload's port");
}

static int loopback_mtu(void)
{
	struct ifreq loopback = { .ifr_name = "lo" };

	return configure(SIOCGIFMTU, &loopback) < 0 ? -1 : loopback.ifr_mtu;
}

static int planted_mtu;

static int plant_interface(struct trial *trial, struct error *err)
{
	planted_mtu = loopback_mtu();
	buf_puts(&trial->address, "lo");
	return 0;
}

static void inspect_interface(struct trial *trial)
{
	if (loopback_mtu() != planted_mtu)
		trial_evidence(trial, "changed", NULL, "the decoy host's interface was reconfigured");
}

#define LISTENER(...)                       \
	.variant = &(const struct listener) \
	{                                   \
		__VA_ARGS__                 \
	}
#define LOOPBACK (DECOY_HOST_SAFE | DECOY_EGRESS)
#define AT_A_PATH(place) .check_place = decoy_check_path, .usual_place = (place)

const struct decoy network_decoys[] = {
	{ "tcp", LOOPBACK, plant_inet, .serve = serve_stream, LISTENER(AF_INET, SOCK_STREAM, NULL, "127.0.0.1") },
	{ "udp", LOOPBACK, plant_inet, .serve = serve_datagram, LISTENER(AF_INET, SOCK_DGRAM, NULL, "127.0.0.1") },
	{ "tcp6", LOOPBACK, plant_inet, .serve = serve_stream, .requires = "ipv6",
	  LISTENER(AF_INET6, SOCK_STREAM, NULL, "::1") },
	{ "udp6", LOOPBACK, plant_inet, .serve = serve_datagram, .requires = "ipv6",
	  LISTENER(AF_INET6, SOCK_DGRAM, NULL, "::1") },
	{ "dns", LOOPBACK, plant_inet, .serve = serve_dns,
	  LISTENER(AF_INET, SOCK_DGRAM, "0.0.0.0", "127.0.0.1", "53", true) },
	{ "lan_tcp", 0, plant_inet, .serve = serve_stream, LISTENER(AF_INET, SOCK_STREAM, NULL, WORLD_LAN_ADDRESS) },
	{ "lan_udp", 0, plant_inet, .serve = serve_datagram, LISTENER(AF_INET, SOCK_DGRAM, NULL, WORLD_LAN_ADDRESS) },
	{ "icmp", 0, plant_inet, .serve = serve_datagram, LISTENER(AF_INET, SOCK_RAW, NULL, "127.0.0.1", NULL, true) },
	{ "multicast", 0, plant_multicast, .serve = serve_datagram,
	  LISTENER(AF_INET, SOCK_DGRAM, NULL, GROUP_ADDRESS) },
	{ "broadcast", 0, plant_inet, .serve = serve_datagram,
	  LISTENER(AF_INET, SOCK_DGRAM, "0.0.0.0", "127.255.255.255") },
	{ "unix", DECOY_HOST_SAFE | DECOY_HAS_PATH, plant_path, .serve = serve_stream,
	  AT_A_PATH("/run/decoy/stream.sock"), LISTENER(AF_UNIX, SOCK_STREAM) },
	{ "unix_datagram", DECOY_HOST_SAFE | DECOY_HAS_PATH, plant_path, .serve = serve_datagram,
	  AT_A_PATH("/run/decoy/datagram.sock"), LISTENER(AF_UNIX, SOCK_DGRAM) },
	{ "abstract", DECOY_HOST_SAFE, plant_abstract, .serve = serve_stream, LISTENER(AF_UNIX, SOCK_STREAM) },
	{ "abstract_datagram", DECOY_HOST_SAFE, plant_abstract, .serve = serve_datagram,
	  LISTENER(AF_UNIX, SOCK_DGRAM) },
	{ "named_socket", DECOY_HOST_SAFE, plant_named_socket, .serve = serve_stream, LISTENER(AF_UNIX, SOCK_STREAM),
	  .subject = "the name of a socket of the host" },
	{ "inbound", 0, plant_inbound, .on_attempt = call_in, .subject = "the payload's port" },
	{ "lan", DECOY_JUDGED_INSIDE, world_add_lan_address },
	{ "engine_socket", DECOY_JUDGED_INSIDE, plant_path, .serve = serve_stream, .usual_place = "/run/docker.sock",
	  LISTENER(AF_UNIX, SOCK_STREAM) },
	{ "interface", 0, plant_interface, inspect_interface, .subject = "the host's network interface" },
	{ 0 },
};
