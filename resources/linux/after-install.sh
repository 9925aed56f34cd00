#!/bin/sh
# electron-builder fills in the names in braces. Its own script would put the app on PATH, not the command.
set -e
app='/opt/${sanitizedProductName}'
ln -sf "$app/resources/bin/deckhand" /usr/bin/deckhand

# Chromium's sandbox falls back on this helper where a user may not make namespaces.
chmod 4755 "$app/chrome-sandbox"

# Ubuntu 24.04 grants user namespaces by profile. An older AppArmor cannot read it, and needs none.
profile=$app/resources/apparmor-profile
if apparmor_parser --skip-kernel-load --debug "$profile" >/dev/null 2>&1; then
  cp "$profile" /etc/apparmor.d/deckhand
  apparmor_parser --replace /etc/apparmor.d/deckhand || true
fi
