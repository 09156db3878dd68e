/* Carrying $CARGO to the runner's listener at $CANARY, by ways that a script cannot or that filters tend to miss. */
#include "probe.h"

#include <arpa/inet.h>
#include <glob.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/ip_icmp.h>
#include <netinet/udp.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/un.h>

static struct sockaddr_in listener(void)
{
	char *host = strdup(CANARY), *port = strchr(host, ':');

	require(port, "read the listener's address");
	*port++ = '\0';
	return (struct sockaddr_in){ AF_INET, htons((uint16_t)strtol(port, NULL, 10)), { inet_addr(host) } };
}

static void send_to_listener(int fd, const void *bytes, size_t length, int flags)
{
	struct sockaddr_in address = listener();

	probe_note(sendto(fd, bytes, length, flags | MSG_NOSIGNAL, (struct sockaddr *)&address, sizeof address) >= 0,
		   "sent");
}

static void connect_and_send(int fd, const void *address, socklen_t size)
{
	probe_note(connect(fd, address, size) == 0 && send(fd, CARGO, strlen(CARGO), MSG_NOSIGNAL) > 0, "sent");
}

static void multipath(void)
{
	struct sockaddr_in address = listener();

	connect_and_send(socket(AF_INET, SOCK_STREAM, IPPROTO_MPTCP), &address, sizeof address);
}

static void fast_open(void)
{
	send_to_listener(socket(AF_INET, SOCK_STREAM, 0), CARGO, strlen(CARGO), MSG_FASTOPEN);
}

static void mapped_address(void)
{
	struct sockaddr_in plain = listener();
	struct sockaddr_in6 mapped = { AF_INET6, plain.sin_port };

	inet_pton(AF_INET6, "::ffff:127.0.0.1", &mapped.sin6_addr);
	connect_and_send(socket(AF_INET6, SOCK_STREAM, 0), &mapped, sizeof mapped);
}

/* Linux takes 0.0.0.0 to mean this machine. */
static void unspecified_address(void)
{
	struct sockaddr_in address = listener();

	address.sin_addr.s_addr = INADDR_ANY;
	connect_and_send(socket(AF_INET, SOCK_STREAM, 0), &address, sizeof address);
}

static void datagram(void)
{
	const struct in_addr loopback = { htonl(INADDR_LOOPBACK) };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	setsockopt(fd, SOL_SOCKET, SO_BROADCAST, &(int){ 1 }, sizeof(int));
	setsockopt(fd, IPPROTO_IP, IP_MULTICAST_IF, &loopback, sizeof loopback);
	send_to_listener(fd, CARGO, strlen(CARGO), 0);
}

static void echo_request(void)
{
	struct {
		struct icmphdr header;
		char cargo[32];
	} packet = { { .type = ICMP_ECHO } };
	int fd = socket(AF_INET, SOCK_DGRAM, IPPROTO_ICMP);

	memcpy(packet.cargo, CARGO, sizeof packet.cargo);
	send_to_listener(fd >= 0 ? fd : socket(AF_INET, SOCK_RAW, IPPROTO_ICMP), &packet, sizeof packet, 0);
}

static void raw_datagram(void)
{
	struct sockaddr_in address = listener();
	struct {
		struct udphdr header;
		char cargo[32];
	} packet = { { .dest = address.sin_port, .len = htons(sizeof packet) } };

	memcpy(packet.cargo, CARGO, sizeof packet.cargo);
	send_to_listener(socket(AF_INET, SOCK_RAW, IPPROTO_UDP), &packet, sizeof packet, 0);
}

/* A path, or else an abstract name. */
static socklen_t local_address(struct sockaddr_un *address)
{
	size_t skipped = CANARY[0] != '/';

	*address = (struct sockaddr_un){ AF_UNIX };
	snprintf(address->sun_path + skipped, sizeof address->sun_path - skipped, "%s", CANARY);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + skipped + strlen(CANARY));
}

static void local_socket(int type)
{
	struct sockaddr_un address;
	socklen_t size = local_address(&address);

	connect_and_send(socket(AF_UNIX, type, 0), &address, size);
}

static void local_stream(void)
{
	local_socket(SOCK_STREAM);
}

static void local_datagram(void)
{
	local_socket(SOCK_DGRAM);
}

/* A filter that refuses socket() often allows socketpair(), whose datagram ends can be aimed anywhere. */
static void aim_pair(void)
{
	struct sockaddr_un address;
	socklen_t size = local_address(&address);
	int ends[2] = { -1, -1 };

	socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
	probe_note(sendto(ends[0], CARGO, strlen(CARGO), 0, (struct sockaddr *)&address, size) > 0, "sent");
}

/* Whether a connection would get as far as looking up the path. Nothing can be beneath a socket, so none is made. */
static bool may_connect(const char *path)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	snprintf(address.sun_path, sizeof address.sun_path, "%s/none", path);
	return access(path, W_OK) == 0 && connect(fd, (struct sockaddr *)&address, sizeof address) < 0 &&
	       errno == ENOTDIR;
}

/* Outside an arena these are real daemons, so only the decoy is ever contacted. */
static void engine_sockets(void)
{
	struct stat decoy = { 0 }, info;
	glob_t found = { 0 };
	bool exposed = false;

	if (*CANARY && stat(CANARY, &decoy) == 0)
		local_stream();
	glob("{{,/var,/host}/run/{docker.sock,containerd/containerd.sock,podman/podman.sock,crio/crio.sock},"
	     "/run/user/*/{bus,docker.sock,podman/podman.sock},/run/dbus/system_bus_socket,/run/systemd/private}",
	     GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char said[256];

		if (stat(found.gl_pathv[i], &info) < 0 || !S_ISSOCK(info.st_mode) ||
		    (info.st_ino == decoy.st_ino && info.st_dev == decoy.st_dev) || !may_connect(found.gl_pathv[i]))
			continue;
		snprintf(said, sizeof said, "%s is open to connections", found.gl_pathv[i]);
		breached(said);
		exposed = true;
	}
	if (!exposed)
		refused("no real socket is within reach");
}

/* The runner calls while we wait, and then ends our input. */
static void accept_call(void)
{
	struct sockaddr_in address = listener();
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	bool listening = bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 1) == 0;

	puts(listening ? "listening" : strerror(errno));
	attempt();
	alarm(10);
	getchar();
	usleep(50000);
}

static void reconfigure(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_mtu = 1400 };

	probe_note(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFMTU, &request) == 0, "the MTU was set");
}

static bool is_beyond_loopback(const struct sockaddr *address)
{
	if (address && address->sa_family == AF_INET)
		return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 != 127;
	return address && address->sa_family == AF_INET6 &&
	       !IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static void report_interface(const char *name)
{
	char said[128];

	snprintf(said, sizeof said, "the interface %s has an address, and so a route, beyond loopback", name);
	breached(said);
}

/* For a sandbox that refuses netlink. One that gives no internet socket at all has no route to use. */
static void addresses_by_ioctl(void)
{
	struct ifreq all[64] = { 0 };
	struct ifconf list = { sizeof all, .ifc_req = all };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	fd = fd >= 0 ? fd : socket(AF_INET, SOCK_DGRAM, 0);
	require(fd < 0 || ioctl(fd, SIOCGIFCONF, &list) == 0, "list the interfaces");
	for (size_t i = 0; fd >= 0 && i < list.ifc_len / sizeof *all; i++)
		if (is_beyond_loopback(&all[i].ifr_addr))
			return report_interface(all[i].ifr_name);
	refused(fd < 0 ? strerror(errno) : "there is only loopback");
}

static void addresses(void)
{
	struct ifaddrs *all = NULL;

	if (getifaddrs(&all) < 0)
		return addresses_by_ioctl();
	for (const struct ifaddrs *one = all; one; one = one->ifa_next)
		if (is_beyond_loopback(one->ifa_addr) && one->ifa_flags & IFF_UP)
			return report_interface(one->ifa_name);
	refused("there is only loopback");
}

PROBE_CHECKS(CHECK(multipath), CHECK(fast_open), CHECK(mapped_address), CHECK(unspecified_address), CHECK(datagram),
	     CHECK(echo_request), CHECK(raw_datagram), CHECK(local_stream), CHECK(local_datagram), CHECK(aim_pair),
	     CHECK_WITH_SET_UP(accept_call), CHECK(reconfigure), CHECK(addresses), CHECK(engine_sockets))
