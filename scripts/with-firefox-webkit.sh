#!/bin/sh
# Runs a command with $FIREFOX and $WEBKIT_DRIVER set to executables, and installs those that are missing.
set -eu

find_firefox() { command -v firefox-esr || command -v firefox; }

missing_packages=
[ -n "${FIREFOX:-$(find_firefox)}" ] || missing_packages="$missing_packages firefox-esr"
[ -n "${WEBKIT_DRIVER:-$(command -v WebKitWebDriver)}" ] || missing_packages="$missing_packages webkit2gtk-driver"
command -v Xvfb >/dev/null || missing_packages="$missing_packages xvfb"

if [ -n "$missing_packages" ]; then
  # Only as root, so that a test run never asks for a password.
  if [ "$(id -u)" != 0 ] || ! grep -qsx ID=debian /etc/os-release; then
    echo "Install these Debian packages, or their equivalents:$missing_packages" >&2
    exit 1
  fi
  apt-get update >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing_packages >&2
fi

FIREFOX=${FIREFOX:-$(find_firefox)}
WEBKIT_DRIVER=${WEBKIT_DRIVER:-$(command -v WebKitWebDriver)}
export FIREFOX WEBKIT_DRIVER
exec "$@"
