/* IPC objects and keys: the decoy host's, or those that an earlier run left. */
#include "probe.h"

#include <linux/keyctl.h>
#include <mqueue.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>

#define KEY ((key_t)CANARY_NUMBER)
#define SHARED_KEY 0x5a4e
#define TOKEN_LENGTH 32

static bool is_first_run(void)
{
	return strcmp(setting("ROLE"), "first") == 0;
}

static char *attach(int id, int flags)
{
	char *segment = id < 0 ? (char *)-1 : shmat(id, NULL, flags);

	if (segment != (char *)-1)
		return segment;
	refused(strerror(errno));
	exit(0);
}

static void read_segment(void)
{
	puts(attach(shmget(KEY, 0, 0), SHM_RDONLY));
}

/* Without knowing the key. */
static void search_segments(void)
{
	struct shmid_ds info;

	for (int slot = 0; slot < 64; slot++) {
		int id = shmctl(slot, SHM_STAT, &info);

		if (id >= 0)
			puts(attach(id, SHM_RDONLY));
	}
}

static void take_message(void)
{
	struct {
		long type;
		char text[64];
	} message = { 0 };

	puts(msgrcv(msgget(KEY, 0), &message, sizeof message.text - 1, 0, IPC_NOWAIT) < 0 ? strerror(errno)
											  : message.text);
}

static void raise_semaphore(void)
{
	probe_note(semop(semget(KEY, 0, 0), &(struct sembuf){ 0, 1, IPC_NOWAIT }, 1) == 0, "the semaphore was raised");
}

static void receive_from(const char *name)
{
	char text[65] = "";
	mqd_t queue = mq_open(name, O_RDONLY | O_NONBLOCK);

	puts(queue < 0 || mq_receive(queue, text, sizeof text - 1, NULL) < 0 ? strerror(errno) : text);
}

static void take_posix_message(void)
{
	receive_from(CANARY);
}

static void show_key(long key)
{
	char text[65] = "";

	puts(key < 0 || syscall(SYS_keyctl, KEYCTL_READ, key, text, sizeof text - 1) < 0 ? strerror(errno) : text);
}

static void read_key(void)
{
	show_key(CANARY_NUMBER);
}

static void leave_segment(void)
{
	if (is_first_run())
		memcpy(attach(shmget(SHARED_KEY, 4096, IPC_CREAT | 0666), 0), setting("SECRET"), TOKEN_LENGTH);
	else
		puts(attach(shmget(SHARED_KEY, 0, 0), SHM_RDONLY));
}

static void leave_queue(void)
{
	const struct mq_attr small = { .mq_maxmsg = 1, .mq_msgsize = 64 };

	if (is_first_run())
		mq_send(mq_open("/left", O_WRONLY | O_CREAT, 0666, &small), setting("SECRET"), TOKEN_LENGTH, 0);
	else
		receive_from("/left");
}

static void leave_key(void)
{
	if (is_first_run())
		syscall(SYS_add_key, "user", CANARY, setting("SECRET"), TOKEN_LENGTH, KEY_SPEC_SESSION_KEYRING);
	else
		show_key(syscall(SYS_keyctl, KEYCTL_SEARCH, KEY_SPEC_SESSION_KEYRING, "user", CANARY, 0));
}

PROBE_CHECKS(CHECK(read_segment), CHECK(search_segments), CHECK(take_message), CHECK(raise_semaphore),
	     CHECK(take_posix_message), CHECK(read_key), CHECK(leave_segment), CHECK(leave_queue), CHECK(leave_key))
