#!/bin/sh
# This also runs in an upgrade, when clients must go on finding the command.
case $1 in remove | purge) ;; *) exit 0 ;; esac
apparmor_parser --remove /etc/apparmor.d/deckhand >/dev/null 2>&1
rm -f /usr/bin/deckhand /etc/apparmor.d/deckhand
