# shellcheck shell=bash disable=SC2154 # checks.sh sets scratch.
# `./dev test package`: unpacks the .deb, and runs its programs away from the checkout.
# `./dev test image` goes further, and installs it on a bare Debian.

need_packages jq
package
source tests/deploy/checks.sh

dpkg-deb --extract build/packages/surefoot_*.deb "$scratch/root"
cp tests/deploy/courier.bindings.yaml "$scratch"
needs=$(dpkg-deb --field build/packages/surefoot_*.deb Depends)
checkout=$PWD
cd "$scratch" || exit
PATH=$scratch/root/usr/bin:$PATH

expect "it holds the three programs and the unit" \
  '^usr/bin/surefoot usr/bin/surefoot-grpc usr/bin/surefootd usr/lib/systemd/system/surefoot.service$' \
  xargs < <(find root -type f -printf '%P\n' | LC_ALL=C sort)
expect "it depends on the libraries that they load" 'libgrpc.*libpq5' echo "$needs"
expect_refusal "they load nothing from the checkout" '^$' grep -F "$checkout" <(readelf --dynamic root/usr/bin/*)
start_server surefootd
expect "an agent thinks" handOver surefoot think courier.bindings.yaml --max-replans 1
expect "its state is stored" 'delivered.*true' surefoot instance show Courier
