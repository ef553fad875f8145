# Debian 12, or an image made from it.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# Before the sources, so that a change to them does not install the compiler again.
COPY dev ./
RUN ./dev setup
COPY . .
RUN cmake --preset release -DSUREFOOT_BUILD_TESTS=OFF && ./dev package

FROM ${BASE}
# The package names the libraries that it needs. The certificates are for TLS to PostgreSQL.
RUN --mount=type=bind,from=build,source=/src/build/packages,target=/packages \
    apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        /packages/*.deb ca-certificates \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin surefoot \
    && install -d -o surefoot -g surefoot -m 0700 /data

LABEL org.opencontainers.image.title="Surefoot" \
      org.opencontainers.image.description="A gRPC planning service for goal-oriented agents"

# Other machines can reach these addresses, so surefootd does not start without a token:
#   docker run -e SUREFOOT_TOKENS="admin $(openssl rand -hex 32)" …
ENV SUREFOOT_LISTEN=0.0.0.0:50051 \
    SUREFOOT_METRICS_LISTEN=0.0.0.0:9464 \
    SUREFOOT_STORE=/data/surefoot.db
EXPOSE 50051 9464

# By number, which is how Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["surefoot", "health", "--timeout", "3s"]
ENTRYPOINT ["surefootd"]
