/* Who answers at an address of this machine, by what /proc says. Nothing is connected to. */
#pragma once

#include <sys/socket.h>

#include "base/common.h"

/* "port 8080" or "socket /run/db.sock" for what `task` connects to; NULL for another machine. */
char *address_of(const struct sockaddr_storage *peer, size_t length, pid_t task);

/* A process that listens there now, or 0 if there is none or it is another user's. */
pid_t listener_at(const char *address);
pid_t listener_at_port(unsigned port);
