#include "sandbox/proxy/server.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/units.h"
#include "sandbox/files/landlock.h"
#include "sandbox/filter/filter.h"
#include "sandbox/identity.h"
#include "sandbox/message.h"
#include "sandbox/namespace.h"
#include "sandbox/proxy/exchange.h"

#define MOST_CONNECTIONS 128 /* more wait in the listener's queue */
#define STACK_SIZE (512 * KIB)
#define PAUSE_US 10000

static sem_t vacancies;

/* Root's proxy gets an id that owns nothing, as root's sandbox does. */
static int give_up_privilege(struct error *err)
{
	struct id_range ids;

	if (identity_for_sandbox(getpid(), &ids, err) < 0)
		return error_result(err);
	if ((ids.privileged && (identity_set_groups(0, NULL) < 0 || identity_become(ids.uid, ids.gid) < 0)) ||
	    identity_drop_capabilities(0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) < 0 ||
	    prctl(PR_SET_DUMPABLE, 0UL) < 0 || prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL) < 0)
		return error_set(err, errno, "cannot give up its privileges");
	return 0;
}

/* The resolver reads its settings and may load a module. */
static int limit_files(struct error *err)
{
	static const char *const needed[] = { "/etc/hosts",	"/etc/resolv.conf", "/etc/nsswitch.conf",
					      "/etc/host.conf", "/etc/gai.conf",    "/etc/ld.so.cache",
					      "/usr/lib",	"/usr/lib64",	    "/lib",
					      "/lib64" };
	__attribute__((cleanup(landlock_free))) struct landlock_plan rules = { 0 };

	for (size_t i = 0; i < COUNT_OF(needed); i++)
		if (access(needed[i], R_OK) == 0)
			landlock_grant(&rules, needed[i], GRANT_READ);
	return landlock_version() > 0 && landlock_enforce(&rules) < 0 ? error_set(err, errno, "cannot enforce Landlock")
								      : 0;
}

static int prepare(struct proxy_server *server, int log_fd, struct error *err)
{
	__attribute__((cleanup(filter_free))) struct filter filter = { 0 };

	if (namespace_step_sabotaged("proxy_server") || !(server->log = connection_log_map(log_fd)))
		return error_set(err, errno, "cannot open the log of connections");
	if (upstream_read(&server->upstream, err) < 0 || filter_prepare_proxy(&filter, err) < 0 ||
	    give_up_privilege(err) < 0 || limit_files(err) < 0)
		return error_result(err);
	return filter_load(&filter) < 0 ? error_set(err, errno, "cannot load its system call filter") : 0;
}

struct proxy_client {
	const struct proxy_server *server;
	int fd;
};

static void dismiss(struct proxy_client *client)
{
	fd_close(&client->fd);
	free(client);
	sem_post(&vacancies);
}

static void *serve_client(void *argument)
{
	struct proxy_client *client = argument;

	exchange_serve(client->server, client->fd);
	dismiss(client);
	return NULL;
}

static _Noreturn void serve(const struct proxy_server *server, int listener_fd)
{
	pthread_attr_t attributes;
	pthread_t thread;

	sem_init(&vacancies, 0, MOST_CONNECTIONS);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	for (;;) {
		if (sem_wait(&vacancies) < 0)
			continue;

		struct proxy_client *client = xmalloc(sizeof *client);
		*client =
			(struct proxy_client){ server, accept4(listener_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK) };
		if (client->fd < 0 || pthread_create(&thread, &attributes, serve_client, client) != 0) {
			dismiss(client);
			usleep(PAUSE_US); /* we are out of descriptors or threads, until another connection ends */
		}
	}
}

void proxy_server_run(struct proxy_server *server, int channel_fd)
{
	struct error answer = { 0 };
	AUTO_CLOSE int log_fd = -1, listener_fd = -1;

	if (message_receive(channel_fd, &(char){ 0 }, 1, &log_fd) < 0)
		return;

	int r = prepare(server, log_fd, &answer);
	fd_close(&log_fd);
	answer.code = -r;
	/* A change of id clears the signal for a parent's death. One that died before it was set again sends no more.
	 */
	if (message_send(channel_fd, &answer, sizeof answer, -1) == 0 && r == 0 &&
	    message_receive(channel_fd, &(char){ 0 }, 1, &listener_fd) == 0)
		serve(server, listener_fd);
	upstream_free(&server->upstream);
}
