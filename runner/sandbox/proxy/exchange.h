/* One connection of the program: one request or tunnel is judged, recorded, and then refused or relayed. */
#pragma once

#include "sandbox/proxy/server.h"

/* `client_fd` does not block, and stays the caller's. Whatever goes wrong is the program's to hear, as a status. */
void exchange_serve(const struct proxy_server *server, int client_fd);
