#include "sandbox/proxy/log.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"

struct log_entry {
	char host[HOST_SIZE];
	uint16_t port;
	uint8_t permitted; /* by the rules; where a name leads may still have it refused */
	uint64_t allowed, refused;
};

struct connection_log {
	atomic_uint count;
	struct log_entry entries[2 * MOST_DESTINATIONS];
};

static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

int connection_log_make(struct error *err)
{
	AUTO_CLOSE int fd = memfd_create("connections", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	/* Were it shrunk, reading it would kill the supervisor. */
	if (fd < 0 || ftruncate(fd, sizeof(struct connection_log)) < 0 ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) < 0)
		return error_set(err, errno, "cannot make the log of connections");
	return TAKE_FD(fd);
}

struct connection_log *connection_log_map(int fd)
{
	void *log = mmap(NULL, sizeof(struct connection_log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return log == MAP_FAILED ? NULL : log;
}

void connection_log_unmap(struct connection_log *log)
{
	if (log)
		munmap(log, sizeof *log);
}

static struct log_entry *entry_for(struct connection_log *log, const struct destination *destination, bool permitted)
{
	unsigned count = log->count, alike = 0;
	struct log_entry *entry = log->entries;

	for (; entry < log->entries + count; entry++) {
		if (entry->permitted != permitted)
			continue;
		if (entry->port == destination->port && text_equal(entry->host, destination->host))
			return entry;
		alike++;
	}
	if (alike >= MOST_DESTINATIONS)
		return NULL;
	*entry = (struct log_entry){ .port = (uint16_t)destination->port, .permitted = permitted };
	memcpy(entry->host, destination->host, sizeof entry->host);
	log->count++;
	return entry;
}

bool connection_log_add(struct connection_log *log, const struct destination *destination, bool allowed)
{
	pthread_mutex_lock(&writing);

	struct log_entry *entry = entry_for(log, destination, allowed);
	if (entry)
		(*(allowed ? &entry->allowed : &entry->refused))++;
	pthread_mutex_unlock(&writing);
	return entry;
}

void connection_log_retract(struct connection_log *log, const struct destination *destination)
{
	pthread_mutex_lock(&writing);

	struct log_entry *entry = entry_for(log, destination, true);
	if (entry) {
		entry->refused++;
		entry->allowed -= entry->allowed > 0;
	}
	pthread_mutex_unlock(&writing);
}

static void add_connection(struct exec_result *result, const struct log_entry *entry, bool allowed)
{
	result->connections =
		xreallocarray(result->connections, result->connection_count + 1, sizeof *result->connections);
	result->connections[result->connection_count++] =
		(struct connection){ xstrndup(entry->host, sizeof entry->host), entry->port, allowed };
}

void connection_log_take(struct connection_log *log, struct exec_result *result)
{
	unsigned count = atomic_exchange(&log->count, 0);

	result->proxied = true;
	for (size_t i = 0; i < count && i < COUNT_OF(log->entries); i++) {
		const struct log_entry entry = log->entries[i];

		if (entry.allowed)
			add_connection(result, &entry, true);
		if (entry.refused)
			add_connection(result, &entry, false);
	}
}
