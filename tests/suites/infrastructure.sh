# shellcheck shell=bash
# `./dev test infrastructure [PYTEST_ARGUMENT…]`: real servers and agents with real databases,
# poolers and proxies, all on loopback. It needs micromamba, for Traefik.
source tests/clients/prepare.sh

need_python
need_packages postgresql pgbouncer haproxy nginx
need_conda infrastructure traefik
build surefootd
/usr/bin/python3 -m pytest tests/infrastructure -q --tb=short "$@"
