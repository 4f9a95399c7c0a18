#!/bin/sh
# Runs a command with $CHROMIUM set to an executable, and installs Chromium if it is missing.
set -eu

# The headless shell takes half the time of the full browser.
find_chromium() { command -v chromium-headless-shell || command -v chromium || command -v chromium-browser; }

# Only as root, so that a test run never asks for a password. Ubuntu's package is a stub for a snap.
install_from_debian() {
  [ "$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release &&
    apt-get update >&2 &&
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium-headless-shell >&2 &&
    find_chromium
}

# This leaves $CHROMIUM empty, and Playwright then uses its own download.
install_from_playwright() { npx playwright install --only-shell chromium >&2; }

CHROMIUM=${CHROMIUM:-$(find_chromium || install_from_debian || install_from_playwright)}
export CHROMIUM
exec "$@"
