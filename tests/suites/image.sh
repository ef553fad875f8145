# shellcheck shell=bash disable=SC2154 # checks.sh sets scratch.
# `./dev test image`: builds the Dockerfile on a bare Debian, and tries the image. It needs root,
# and neither a Docker engine nor a registry.

((EUID == 0)) || fail "this suite needs root, for debootstrap and chroot"
need_packages buildah debootstrap iproute2 jq curl openssl
source tests/deploy/checks.sh

export CONTAINERS_STORAGE_CONF=$scratch/storage.conf BUILDAH_ISOLATION=chroot
export BUILDAH_FORMAT=docker # The other format has no health check.
cat >"$CONTAINERS_STORAGE_CONF" <<CONF
[storage]
driver = "vfs"
graphroot = "$scratch/images"
runroot = "$scratch/run"
CONF

echo "dev: making a bare Debian"
debootstrap --variant=minbase bookworm "$scratch/base" >"$scratch/log" || failed "$(tail "$scratch/log")"
rm "$scratch"/base/var/cache/apt/archives/*.deb
bare=$(buildah from scratch)
buildah add --quiet "$bare" "$scratch/base" /
buildah commit --quiet --rm "$bare" bare

buildah bud --pull-never --build-arg BASE=localhost/bare --tag surefoot .

# The image listens on all addresses, so it gets a network with nothing else on it.
unshare --net tests/deploy/try_image.sh localhost/surefoot
